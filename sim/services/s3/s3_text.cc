#include "sim/services/s3/s3_text.h"

#include <algorithm>
#include <optional>
#include <vector>

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/s3/planning/planner.h"
#include "sim/report/timeline.h"

namespace growler::sim {
namespace {

using s3::Operation;

std::string ShortEtag(std::string_view etag) {
  constexpr std::size_t kDigitsShown = 6;
  return std::string(s3::Unquoted(etag).substr(0, kDigitsShown));
}

// `bytes` may be only the end of them.
std::string ShowBody(std::string_view bytes, std::uint64_t size) {
  constexpr std::size_t kLongestShown = 100;
  const bool is_shown = size > 0 && size <= kLongestShown && bytes.size() == size && IsText(bytes);
  return is_shown ? std::string(bytes) : Counted(size, "byte");
}

std::string ShowSome(const std::vector<std::string>& names, std::string_view none) {
  constexpr std::size_t kMostShown = 4;
  if (names.empty()) return std::string(none);
  if (names.size() <= kMostShown) return fmt::to_string(fmt::join(names, ", "));
  return fmt::format("{}, {} others, {}", names.front(), names.size() - 2, names.back());
}

std::string ShowDeleted(const s3::Payload& payload) {
  const s3::XmlElement root = s3::ParseXml(payload.rest, "Delete").value_or(s3::XmlElement());
  std::vector<std::string> keys;
  for (const s3::XmlElement& entry : root.children) {
    if (entry.name == "Object") keys.emplace_back(entry.TextOf("Key"));
  }
  return ShowSome(keys, "nothing");
}

// Without the prefix, which the request shows.
std::string ShowListed(const s3::Request& request, const s3::XmlElement& page) {
  const std::size_t prefix = request.Parameter("prefix").value_or("").size();
  std::vector<std::string> names;
  for (const s3::XmlElement& entry : page.children) {
    if (entry.name != "Contents" && entry.name != "CommonPrefixes") continue;
    std::string name(entry.TextOf(entry.name == "Contents" ? "Key" : "Prefix"));
    if (request.Parameter("encoding-type")) name = PercentDecode(name).value_or(name);
    names.push_back(name.size() > prefix ? name.substr(prefix) : name);
  }
  return ShowSome(names, "no keys") + (page.TextOf("IsTruncated") == "true" ? " (truncated)" : "");
}

}  // namespace

bool IsText(std::string_view bytes) {
  const auto is_binary = [](unsigned char byte) { return byte < '\t'; };
  return bytes.size() <= kMaxTextBytes && std::ranges::none_of(bytes, is_binary) && IsUtf8(bytes);
}

std::string DescribeS3Request(const S3Message& message) {
  const auto& [request, payload] = message;
  const std::string key = request.Parameter("prefix").value_or(request.key);
  std::string text(NameOf(request.operation));
  if (!request.bucket.empty())
    text += fmt::format(" s3://{}{}{}", request.bucket, key.empty() ? "" : "/", key);
  if (const auto number = request.Parameter("partNumber")) text += " part " + *number;
  for (const char* name : {"start-after", "marker"}) {
    if (const auto after = request.Parameter(name)) text += " after " + *after;
  }
  if (request.Parameter("continuation-token")) text += ", next page";
  if (request.HasHeader("Range")) text += fmt::format(" {}", request.Header("Range"));
  if (request.copies()) text += fmt::format(" from {}", request.Header("x-amz-copy-source"));
  if (request.uploads()) text += ' ' + ShowBody(payload.rest, payload.size);
  if (request.operation == Operation::kDeleteObjects) text += ' ' + ShowDeleted(payload);
  for (const char* name : {"If-Match", "If-None-Match", "x-amz-copy-source-if-match"}) {
    if (request.HasHeader(name))
      text += fmt::format(", {}: {}", name, ShortEtag(request.Header(name)));
  }
  return text;
}

std::string DescribeS3Reply(const s3::Request& request, const Result<HttpResponse>& reply) {
  if (!reply && reply.error().code == ErrorCode::kNoReply) return "no reply";
  if (!reply)
    return fmt::format("{} {}", s3::ResponseTo(reply.error()).status,
                       s3::CodeNameOf(reply.error()));
  if (reply->status == 304) return "304 Not Modified";
  if (request.operation == Operation::kListObjects ||
      request.operation == Operation::kListObjectsV2) {
    const Result<s3::XmlElement> page = s3::ParseXml(reply->body, "ListBucketResult");
    return page ? ShowListed(request, *page) : "ok";
  }
  if (request.operation == Operation::kDeleteObjects) {
    const auto result = s3::ParseXml(reply->body, "DeleteResult").value_or(s3::XmlElement());
    const s3::XmlElement* error = result.Child("Error");
    return error != nullptr
               ? fmt::format("200, with {} for {}", error->TextOf("Code"), error->TextOf("Key"))
               : "ok";
  }
  const bool reads = request.operation == Operation::kGetObject;
  const std::optional<std::string_view> etag = reply->Header("ETag");
  return fmt::format("{}{}", reads ? ShowBody(reply->body, reply->body_size()) : "ok",
                     etag ? ", ETag " + ShortEtag(*etag) : "");
}

}  // namespace growler::sim
