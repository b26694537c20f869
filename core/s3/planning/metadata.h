// What a request says about an object, and what a response tells of one.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/s3/planning/planner.h"

namespace growler::s3 {

using Pairs = google::protobuf::RepeatedPtrField<stored::Pair>;

// Its content headers, user metadata, tags and storage class.
Result<stored::Metadata> MetadataOf(const Request& request);
// `list` has a Tag element for each.
Result<Pairs> TagsIn(const XmlElement& list, bool of_bucket);
// From x-amz-checksum-algorithm. Null without that.
Result<const AlgorithmInfo*> AlgorithmAskedBy(const Request& request);

std::string_view StorageClassOf(const stored::Metadata& metadata);
std::string HttpDateOf(std::int64_t seconds);

template <typename Record>
const AlgorithmInfo* AlgorithmOf(const Record& record) {
  return InfoOf(static_cast<Algorithm>(record.algorithm()));
}
template <typename Record>
std::string_view ChecksumTypeOf(const Record& record) {
  return record.is_composite() ? "COMPOSITE" : "FULL_OBJECT";
}
// In base64, and with the count of parts if it is made of theirs.
std::string ChecksumTextOf(const stored::Object& object);
void AddChecksum(const stored::Object& object, HttpResponse& response);
void AddChecksum(const stored::Object& object, XmlWriter& xml);
void AddChecksum(const stored::Extent& part, HttpResponse& response);
void AddChecksum(const stored::Extent& part, XmlWriter& xml);

// S3 says so of every object, and no client can tell.
inline constexpr std::string_view kEncryptionHeader = "x-amz-server-side-encryption: AES256\r\n";

}  // namespace growler::s3
