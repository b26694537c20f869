#include <algorithm>
#include <array>
#include <optional>
#include <string>

#include "core/base/parse_number.h"
#include "core/base/text.h"
#include "core/codec/base64.h"
#include "core/s3/planning/conditions.h"
#include "core/s3/planning/metadata.h"

namespace growler::s3 {
namespace {

// The bytes that a request asks for.
struct Selection {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  bool is_partial = false;
  const stored::Extent* part = nullptr;
};

// As in HTTP, one that is malformed is ignored. So are several.
Result<Selection> SelectRange(std::string_view header, std::uint64_t size) {
  const Selection whole{0, size};
  std::string_view last_text = header;
  if (TakeUntil("=", last_text) != "bytes" || last_text.find('-') == std::string_view::npos)
    return whole;
  const std::string_view first_text = TakeUntil("-", last_text);
  const auto first = ParseNumber<std::uint64_t>(first_text);
  const auto last = ParseNumber<std::uint64_t>(last_text);
  if ((!first && !first_text.empty()) || (!last && !last_text.empty()) || (!first && !last) ||
      (first && last && *first > *last) || (!first && size == 0 && last > 0U)) {
    return whole;
  }
  Selection range{first ? *first : size - std::min(size, *last), size, true};
  if (first && last && *last < size) range.end = *last + 1;
  if (range.begin < size) return range;
  return Refuse(Code::kInvalidRange, {{"RangeRequested", std::string(header)},
                                      {"ActualObjectSize", std::to_string(size)}});
}

Result<Selection> Select(const Request& request, const stored::Object& object) {
  const std::string_view range = request.Header("Range");
  if (!request.Parameter("partNumber")) return SelectRange(range, object.size());
  if (!range.empty()) {
    return Refuse(Code::kInvalidRequest,
                  "Cannot specify both Range header and partNumber query parameter");
  }
  GROWLER_ASSIGN_OR_RETURN(const std::uint32_t number, PartNumberOf(request));
  Selection selection;
  std::uint32_t place = 0;
  for (const stored::Extent& extent : object.extents()) {
    selection = {selection.end, selection.end + extent.size(), extent.size() > 0, &extent};
    if (++place == number) return selection;
  }
  return Refuse(Code::kInvalidPartNumber, {{"PartNumberRequested", std::to_string(number)},
                                           {"ActualPartCount", std::to_string(place)}});
}

// The stored ones, but for those that the query replaces.
Status AddContentHeaders(const Request& request, const stored::Metadata& metadata,
                         HttpResponse& response) {
  constexpr auto kReplaceable =
      std::to_array<std::string_view>({"Content-Type", "Content-Language", "Expires",
                                       "Cache-Control", "Content-Disposition", "Content-Encoding"});
  std::vector<std::string_view> replaced;
  for (const std::string_view name : kReplaceable) {
    if (request.target.query.empty()) break;
    const std::string parameter = "response-" + ToLowerAscii(name);
    const std::optional<std::string> value = request.Parameter(parameter);
    if (!value) continue;
    if (!IsHeaderValue(*value))
      return InvalidArgument("Header value cannot be represented using ISO-8859-1.", parameter,
                             *value);
    response.AddHeader(name, *value);
    replaced.push_back(name);
  }
  for (const stored::Pair& header : metadata.headers()) {
    if (std::ranges::count(replaced, header.name()) == 0)
      response.AddHeader(header.name(), header.value());
  }
  return {};
}

void AddParts(const Request& request, const stored::Object& object, XmlWriter& xml) {
  xml.Open("ObjectParts").Add("PartsCount", object.extents_size());
  if (object.is_composite()) {
    const auto number_in = [&request](std::string_view name, std::uint32_t usual) {
      return ParseNumber<std::uint32_t>(request.Header(name)).value_or(usual);
    };
    const std::uint32_t marker = number_in("x-amz-part-number-marker", 0);
    const std::uint32_t most = number_in("x-amz-max-parts", 1000);
    std::uint32_t count = 0;
    std::uint32_t last = 0;
    for (const stored::Extent& part : object.extents()) {
      if (part.part_number() <= marker || count++ >= most) continue;
      last = part.part_number();
      xml.Open("Part").Add("PartNumber", last).Add("Size", part.size());
      AddChecksum(part, xml);
      xml.Close();
    }
    xml.Add("PartNumberMarker", marker).Add("NextPartNumberMarker", last);
    xml.Add("MaxParts", most).Add("IsTruncated", count > most);
  }
  xml.Close();
}

}  // namespace

Result<Plan> PlanGetObject(const PlanContext& context) {
  const Request& request = context.request;
  GROWLER_ASSIGN_OR_RETURN(const stored::Object object,
                           context.Object(request.bucket, request.key));
  Plan plan;
  HttpResponse& response = plan.response;
  response.headers.reserve(kKiB / 2);
  response.AddHeader("Last-Modified", HttpDateOf(object.modified()));
  response.AddHeader("ETag", Quoted(object.etag()));
  if (const auto failed = FailedReadCondition(context, object, /*of_source=*/false);
      !failed.empty()) {
    if (!MeansNotModified(failed)) return PreconditionFailed(failed);
    response.status = 304;
    return plan;
  }
  GROWLER_ASSIGN_OR_RETURN(const Selection selection, Select(request, object));
  GROWLER_RETURN_IF_ERROR(AddContentHeaders(request, object.metadata(), response));
  response.headers.append("Accept-Ranges: bytes\r\n").append(kEncryptionHeader);
  if (selection.is_partial) {
    response.status = 206;
    response.AddHeader("Content-Range", fmt::format("bytes {}-{}/{}", selection.begin,
                                                    selection.end - 1, object.size()));
  }
  const bool is_part = selection.part != nullptr && !object.upload_id().empty();
  if (is_part) response.AddHeader("x-amz-mp-parts-count", std::to_string(object.extents_size()));
  if (const int tags = object.metadata().tags_size(); tags > 0)
    response.AddHeader("x-amz-tagging-count", std::to_string(tags));
  if (!object.metadata().storage_class().empty())
    response.AddHeader("x-amz-storage-class", object.metadata().storage_class());
  if (EqualsIgnoringCase(request.Header("x-amz-checksum-mode"), "ENABLED")) {
    if (is_part && selection.part->shows_checksum()) {
      AddChecksum(*selection.part, response);
      response.AddHeader("x-amz-checksum-type", ChecksumTypeOf(object));
    } else if (selection.end - selection.begin == object.size()) {
      AddChecksum(object, response);
    }
  }
  plan.content = Content::Of(object, selection.begin, selection.end);
  return plan;
}

Result<Plan> PlanGetObjectAttributes(const PlanContext& context) {
  const Request& request = context.request;
  GROWLER_ASSIGN_OR_RETURN(const stored::Object object,
                           context.Object(request.bucket, request.key));
  if (const auto failed = FailedReadCondition(context, object, /*of_source=*/false);
      !failed.empty()) {
    if (!MeansNotModified(failed)) return PreconditionFailed(failed);
    return Plan{{.status = 304}};
  }
  std::string asked;
  request.head.ForEachHeader([&asked](std::string_view name, std::string_view value) {
    if (EqualsIgnoringCase(name, "x-amz-object-attributes")) asked += value;
  });
  const auto asks = [&asked](std::string_view name) {
    return asked.find(name) != std::string::npos;
  };
  XmlWriter xml("GetObjectAttributesResponse");
  if (asks("ETag")) xml.Add("ETag", object.etag());
  if (asks("Checksum") && AlgorithmOf(object) != nullptr) {
    xml.Open("Checksum").Add(AlgorithmOf(object)->element, EncodeBase64(object.checksum()));
    xml.Add("ChecksumType", ChecksumTypeOf(object)).Close();
  }
  if (asks("ObjectParts") && !object.upload_id().empty()) AddParts(request, object, xml);
  if (asks("StorageClass")) xml.Add("StorageClass", StorageClassOf(object.metadata()));
  if (asks("ObjectSize")) xml.Add("ObjectSize", object.size());
  Plan plan{xml.Response()};
  plan.response.AddHeader("Last-Modified", HttpDateOf(object.modified()));
  return plan;
}

}  // namespace growler::s3
