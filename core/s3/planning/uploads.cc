// A multipart upload, up to its completion.
#include <algorithm>
#include <string>
#include <utility>

#include "core/base/parse_number.h"
#include "core/base/text.h"
#include "core/codec/base64.h"
#include "core/s3/planning/metadata.h"

namespace growler::s3 {
namespace {

constexpr std::size_t kUploadNumberDigits = 8;

// CRC64NVME is only for whole objects, and no other hash than a CRC can be.
Status ChooseChecksum(const Request& request, stored::Upload& upload) {
  GROWLER_ASSIGN_OR_RETURN(const AlgorithmInfo* algorithm, AlgorithmAskedBy(request));
  const std::string_view type = request.Header("x-amz-checksum-type");
  if (!type.empty() && type != "COMPOSITE" && type != "FULL_OBJECT")
    return Refuse(Code::kInvalidRequest, "Value for x-amz-checksum-type header is invalid.");
  if (algorithm == nullptr && type.empty()) return {};
  if (algorithm == nullptr) {
    return Refuse(Code::kInvalidRequest,
                  "The x-amz-checksum-type header can only be used with the "
                  "x-amz-checksum-algorithm header.");
  }
  const bool is_only_whole = algorithm->algorithm == Algorithm::kCrc64Nvme;
  upload.set_algorithm(static_cast<std::uint32_t>(algorithm->algorithm));
  upload.set_is_composite(type.empty() ? !is_only_whole : type == "COMPOSITE");
  if (upload.is_composite() ? !is_only_whole : algorithm->is_crc()) return {};
  return Refuse(Code::kInvalidRequest,
                fmt::format("The {} checksum type cannot be used with the {} checksum algorithm.",
                            type, ToLowerAscii(algorithm->name)));
}

// It sorts after those of the key's other uploads, which is the order of a listing.
Result<std::string> NewUploadId(const PlanContext& context) {
  const std::string prefix = context.layout.Upload(context.request.bucket, context.request.key, "");
  std::uint32_t last = 0;
  GROWLER_RETURN_IF_ERROR(context.storage.Scan(
      KeyRange::WithPrefix(prefix), Direction::kBackward, [&](std::string_view key, auto) {
        last = ParseNumber<std::uint32_t>(key.substr(prefix.size(), kUploadNumberDigits), 16)
                   .value_or(0);
        return false;
      }));
  return fmt::format("{:0{}x}{:016x}", last + 1, kUploadNumberDigits, context.options.nonce);
}

}  // namespace

Result<Plan> PlanCreateMultipartUpload(const PlanContext& context) {
  const Request& request = context.request;
  GROWLER_RETURN_IF_ERROR(context.Bucket(request.bucket));
  stored::Upload upload;
  upload.set_initiated(context.seconds());
  GROWLER_ASSIGN_OR_RETURN(*upload.mutable_metadata(), MetadataOf(request));
  GROWLER_RETURN_IF_ERROR(ChooseChecksum(request, upload));
  GROWLER_ASSIGN_OR_RETURN(const auto before, context.FindObject());
  upload.set_replaced_body(FirstBodyOf(before));
  GROWLER_ASSIGN_OR_RETURN(const std::string id, NewUploadId(context));

  XmlWriter xml("InitiateMultipartUploadResult");
  xml.Add("Bucket", request.bucket).Add("Key", request.key).Add("UploadId", id);
  Plan plan{xml.Response()};
  plan.response.headers += kEncryptionHeader;
  if (const AlgorithmInfo* algorithm = AlgorithmOf(upload)) {
    plan.response.AddHeader("x-amz-checksum-algorithm", algorithm->name);
    plan.response.AddHeader("x-amz-checksum-type", ChecksumTypeOf(upload));
  }
  PutRecord(context.layout.Upload(request.bucket, request.key, id), upload, plan);
  return plan;
}

Result<Plan> PlanUploadPart(const PlanContext& context) {
  const Payload& payload = context.payload;
  GROWLER_ASSIGN_OR_RETURN(const stored::Upload upload, context.Upload());
  GROWLER_ASSIGN_OR_RETURN(const std::uint32_t number, PartNumberOf(context.request));
  const AlgorithmInfo* wanted = AlgorithmOf(upload);
  const AlgorithmInfo* given = InfoOf(payload.given);
  if (wanted != nullptr && given != wanted && context.source == nullptr &&
      (given != nullptr || upload.is_composite())) {
    return Refuse(Code::kInvalidRequest,
                  fmt::format("Checksum Type mismatch occurred, expected checksum Type: {}, actual "
                              "checksum Type: {}",
                              ToLowerAscii(wanted->name),
                              given != nullptr ? ToLowerAscii(given->name) : "null"));
  }
  std::string place = context.layout.Part(context.request.bucket, context.UploadId(), number);
  GROWLER_ASSIGN_OR_RETURN(const auto before, LoadRecord<stored::Extent>(context.storage, place));

  Plan plan;
  if (before) context.DeleteBody(*before, plan);
  stored::Extent part =
      context.StorePayload(wanted != nullptr ? wanted->algorithm : Algorithm::kCrc64Nvme, place,
                           before ? before->body() : "", plan);
  part.set_part_number(number);
  part.set_modified(context.seconds());
  part.set_shows_checksum(wanted != nullptr);
  PutRecord(std::move(place), part, plan);

  const std::string etag = Quoted(HexOf(part.md5()));
  if (context.source != nullptr) {
    XmlWriter xml("CopyPartResult");
    xml.AddTime("LastModified", part.modified()).Add("ETag", etag);
    AddChecksum(part, xml);
    plan.response = xml.Response();
  } else {
    plan.response.AddHeader("ETag", etag);
    if (given != nullptr)
      plan.response.AddHeader(given->header, EncodeBase64(payload.checksums.at(payload.given)));
  }
  plan.response.headers += kEncryptionHeader;
  return plan;
}

Result<Plan> PlanListParts(const PlanContext& context) {
  const Request& request = context.request;
  GROWLER_ASSIGN_OR_RETURN(const stored::Upload upload, context.Upload());
  GROWLER_ASSIGN_OR_RETURN(const auto marker, CountIn(request, "part-number-marker"));
  GROWLER_ASSIGN_OR_RETURN(const auto asked, CountIn(request, "max-parts"));
  const std::size_t most =
      std::min<std::size_t>(asked.value_or(UINT32_MAX), PlanOptions().max_listed);
  XmlWriter xml("ListPartsResult");
  xml.Add("Bucket", request.bucket).Add("Key", request.key).Add("UploadId", context.UploadId());
  xml.AddOwner("Initiator").AddOwner().Add("StorageClass", StorageClassOf(upload.metadata()));
  if (const AlgorithmInfo* algorithm = AlgorithmOf(upload))
    xml.Add("ChecksumAlgorithm", algorithm->name).Add("ChecksumType", ChecksumTypeOf(upload));

  KeyRange range = KeyRange::WithPrefix(context.layout.Parts(request.bucket, context.UploadId()));
  range.begin = context.layout.Part(request.bucket, context.UploadId(), marker.value_or(0) + 1);
  std::size_t count = 0;
  std::uint32_t last = 0;
  GROWLER_RETURN_IF_ERROR(ScanRecords<stored::Extent>(
      context.storage, range, [&](std::string_view /*key*/, const stored::Extent& part) {
        if (count++ == most) return false;
        last = part.part_number();
        xml.Open("Part").Add("PartNumber", last).AddTime("LastModified", part.modified());
        xml.Add("ETag", Quoted(HexOf(part.md5()))).Add("Size", part.size());
        AddChecksum(part, xml);
        xml.Close();
        return true;
      }));
  xml.Add("PartNumberMarker", marker.value_or(0)).Add("NextPartNumberMarker", last);
  xml.Add("MaxParts", most).Add("IsTruncated", most > 0 && count > most);
  return Plan{xml.Response()};
}

Result<Plan> PlanAbortMultipartUpload(const PlanContext& context) {
  const Request& request = context.request;
  GROWLER_RETURN_IF_ERROR(context.Upload());
  Plan plan{{.status = 204}};
  GROWLER_RETURN_IF_ERROR(ScanRecords<stored::Extent>(
      context.storage,
      KeyRange::WithPrefix(context.layout.Parts(request.bucket, context.UploadId())),
      [&](std::string_view key, const stored::Extent& part) {
        context.DeleteBody(part, plan);
        DeleteRecord(std::string(key), plan);
        return true;
      }));
  DeleteRecord(context.layout.Upload(request.bucket, request.key, context.UploadId()), plan);
  return plan;
}

}  // namespace growler::s3
