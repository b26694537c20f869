#include "core/s3/planning/metadata.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <map>
#include <set>

#include <boost/algorithm/string/trim.hpp>

#include "core/base/text.h"
#include "core/codec/base64.h"
#include "core/codec/calendar.h"
#include "core/s3/wire/encoded_words.h"

namespace growler::s3 {
namespace {

constexpr std::string_view kUserPrefix = "x-amz-meta-";
constexpr std::size_t kMaxUserMetadataBytes = 2 * kKiB;

constexpr auto kContentHeaders = std::to_array<std::string_view>(
    {"Content-Type", "Cache-Control", "Content-Disposition", "Content-Encoding", "Content-Language",
     "Expires", "x-amz-website-redirect-location"});

constexpr auto kStorageClasses = std::to_array<std::string_view>(
    {"REDUCED_REDUNDANCY", "STANDARD_IA", "ONEZONE_IA", "INTELLIGENT_TIERING", "GLACIER_IR",
     "GLACIER", "DEEP_ARCHIVE"});

void AddPair(std::string_view name, std::string_view value, Pairs& pairs) {
  stored::Pair& pair = *pairs.Add();
  pair.set_name(std::string(name));
  pair.set_value(std::string(value));
}

// That encoding is only for the way here.
std::string WithoutAwsChunked(std::string_view encodings) {
  if (encodings.find("aws-chunked") == std::string_view::npos) return std::string(encodings);
  std::string rest;
  while (!encodings.empty()) {
    const std::string_view each = TakeUntil(",", encodings);
    if (boost::trim_copy(std::string(each), std::locale::classic()) != "aws-chunked")
      rest.append(rest.empty() ? "" : ",").append(each);
  }
  return boost::trim_copy(rest, std::locale::classic());
}

bool IsTagText(std::string_view text, std::size_t max_length) {
  const auto is_allowed = [](char c) {
    return IsAsciiAlphanumeric(c) || static_cast<unsigned char>(c) > '\x7f' ||
           std::string_view(" _.:/=+-@").find(c) != std::string_view::npos;
  };
  return IsUtf8(text) && Utf16Length(text) <= max_length && std::ranges::all_of(text, is_allowed);
}

Status CheckTags(Pairs& tags, bool of_bucket) {
  constexpr std::size_t kMaxTagKey = 128;
  constexpr std::size_t kMaxTagValue = 256;
  if (tags.size() > 10 && !of_bucket) return Refuse(Code::kTooManyTags);
  if (tags.size() > 50)
    return Refuse(Code::kTooManyTags, "Bucket tag count cannot be greater than 50");
  std::set<std::string_view> keys;
  for (const stored::Pair& tag : tags) {
    const Field key{"TagKey", tag.name()};
    if (!keys.insert(tag.name()).second)
      return Refuse(Code::kInvalidTag, "Cannot provide multiple Tags with the same key", {key});
    if (tag.name().starts_with("aws:")) {
      return Refuse(Code::kInvalidTag,
                    of_bucket ? "System tags cannot be added/updated by requester"
                              : "Your TagKey cannot be prefixed with aws:",
                    {key});
    }
    if (tag.name().empty() || !IsTagText(tag.name(), kMaxTagKey))
      return Refuse(Code::kInvalidTag, "The TagKey you have provided is invalid", {key});
    if (!IsTagText(tag.value(), kMaxTagValue)) {
      return Refuse(Code::kInvalidTag, "The TagValue you have provided is invalid",
                    {key, {"TagValue", tag.value()}});
    }
  }
  std::ranges::sort(tags.pointer_begin(), tags.pointer_end(), {},
                    [](const stored::Pair* tag) -> const std::string& { return tag->name(); });
  return {};
}

Status ReadTagHeader(std::string_view header, Pairs& tags) {
  const Result<Target> query = Target::Parse(fmt::format("?{}", header));
  std::set<std::string_view> keys;
  bool is_good = query.has_value();
  for (std::size_t i = 0; is_good && i < query->query.size(); ++i) {
    const auto& [key, value] = query->query[i];
    is_good = keys.insert(key).second && !key.empty() && IsTagText(key, SIZE_MAX) &&
              IsTagText(value, SIZE_MAX);
    AddPair(key, value, tags);
  }
  if (is_good) return CheckTags(tags, /*of_bucket=*/false);
  return InvalidArgument(
      "The header 'x-amz-tagging' shall be encoded as UTF-8 then URLEncoded URL query parameters "
      "without tag name duplicates.",
      "x-amz-tagging", header);
}

Status ReadUserMetadata(const Request& request, Pairs& headers) {
  std::map<std::string, std::string> values;
  std::size_t bytes = 0;
  request.head.ForEachHeader([&](std::string_view name, std::string_view value) {
    if (!EqualsIgnoringCase(name.substr(0, kUserPrefix.size()), kUserPrefix)) return;
    const auto [entry, is_first] = values.try_emplace(ToLowerAscii(name));
    // A presigned URL's values are UTF-8, but a header's are ISO-8859-1.
    const bool is_in_query = std::ranges::any_of(request.target.query, [&](const auto& each) {
      return EqualsIgnoringCase(each.first, name) && each.second == value;
    });
    const std::string text = DecodeWords(value).value_or(
        is_in_query && IsUtf8(value) ? std::string(value) : Utf8OfLatin1(value));
    entry->second.append(is_first ? "" : ",").append(text);
    bytes += name.size() - kUserPrefix.size() + value.size();
  });
  if (bytes > kMaxUserMetadataBytes) {
    return Refuse(Code::kMetadataTooLarge,
                  {{"Size", std::to_string(bytes)},
                   {"MaxSizeAllowed", std::to_string(kMaxUserMetadataBytes)}});
  }
  for (const auto& [name, value] : values) AddPair(name, EncodeWord(value), headers);
  return {};
}

}  // namespace

Result<stored::Metadata> MetadataOf(const Request& request) {
  stored::Metadata metadata;
  for (const std::string_view name : kContentHeaders) {
    std::string value(request.Header(name));
    if (name == "Content-Encoding") value = WithoutAwsChunked(value);
    if (name == "Content-Type" && value.empty()) value = "binary/octet-stream";
    if (!value.empty()) AddPair(name, value, *metadata.mutable_headers());
  }
  GROWLER_RETURN_IF_ERROR(ReadUserMetadata(request, *metadata.mutable_headers()));
  if (const std::string_view tags = request.Header("x-amz-tagging"); !tags.empty())
    GROWLER_RETURN_IF_ERROR(ReadTagHeader(tags, *metadata.mutable_tags()));
  const std::string storage_class(request.Header("x-amz-storage-class"));
  if (storage_class.empty() || storage_class == "STANDARD") return metadata;
  if (std::ranges::count(kStorageClasses, storage_class) == 0)
    return Refuse(Code::kInvalidStorageClass, {{"StorageClassRequested", storage_class}});
  // On AWS such an object cannot be read until it is restored.
  if (storage_class == "GLACIER" || storage_class == "DEEP_ARCHIVE")
    return Unserved(fmt::format("archives ({})", storage_class));
  metadata.set_storage_class(storage_class);
  return metadata;
}

Result<Pairs> TagsIn(const XmlElement& list, bool of_bucket) {
  Pairs tags;
  for (const XmlElement& tag : list.children) {
    if (tag.name != "Tag" || tag.Child("Key") == nullptr || tag.Child("Value") == nullptr)
      return Refuse(Code::kMalformedXml);
    AddPair(tag.TextOf("Key"), tag.TextOf("Value"), tags);
  }
  GROWLER_RETURN_IF_ERROR(CheckTags(tags, of_bucket));
  return tags;
}

Result<const AlgorithmInfo*> AlgorithmAskedBy(const Request& request) {
  const std::string_view name = request.Header("x-amz-checksum-algorithm");
  const AlgorithmInfo* algorithm = AlgorithmNamed(name);
  if (algorithm != nullptr || name.empty()) return algorithm;
  return Refuse(
      Code::kInvalidRequest,
      fmt::format(
          "Checksum algorithm provided is unsupported. Please try again with any of the "
          "valid types: [{}]",
          JoinWithCommas(Algorithms(), [](const AlgorithmInfo& each) { return each.name; })));
}

std::string_view StorageClassOf(const stored::Metadata& metadata) {
  return metadata.storage_class().empty() ? "STANDARD" : std::string_view(metadata.storage_class());
}

std::string HttpDateOf(std::int64_t seconds) {
  return FormatHttpDate(std::chrono::sys_seconds(std::chrono::seconds(seconds)));
}

std::string ChecksumTextOf(const stored::Object& object) {
  std::string text = EncodeBase64(object.checksum());
  return object.is_composite() ? fmt::format("{}-{}", text, object.extents_size()) : text;
}

void AddChecksum(const stored::Object& object, HttpResponse& response) {
  if (AlgorithmOf(object) == nullptr) return;
  response.AddHeader(AlgorithmOf(object)->header, ChecksumTextOf(object));
  response.AddHeader("x-amz-checksum-type", ChecksumTypeOf(object));
}

void AddChecksum(const stored::Object& object, XmlWriter& xml) {
  if (AlgorithmOf(object) == nullptr) return;
  xml.Add(AlgorithmOf(object)->element, ChecksumTextOf(object));
  xml.Add("ChecksumType", ChecksumTypeOf(object));
}

void AddChecksum(const stored::Extent& part, HttpResponse& response) {
  if (AlgorithmOf(part) != nullptr && part.shows_checksum())
    response.AddHeader(AlgorithmOf(part)->header, EncodeBase64(part.checksum()));
}

void AddChecksum(const stored::Extent& part, XmlWriter& xml) {
  if (AlgorithmOf(part) != nullptr && part.shows_checksum())
    xml.Add(AlgorithmOf(part)->element, EncodeBase64(part.checksum()));
}

}  // namespace growler::s3
