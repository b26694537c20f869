#include <optional>
#include <string>
#include <utility>

#include "core/base/parse_number.h"
#include "core/base/text.h"
#include "core/s3/planning/conditions.h"
#include "core/s3/planning/metadata.h"

namespace growler::s3 {
namespace {

// Whether the copy takes the request's in the place of the source's.
Result<bool> Replaces(const Request& request, std::string_view what) {
  const std::string header = fmt::format("x-amz-{}-directive", what);
  const std::string_view directive = request.Header(header);
  if (directive.empty() || directive == "COPY" || directive == "REPLACE")
    return directive == "REPLACE";
  return InvalidArgument(fmt::format("Unknown {} directive.", what), header, directive);
}

Status TakeOverMetadata(const Request& request, const CopySource& source,
                        stored::Metadata& metadata) {
  constexpr std::string_view kRedirect = "x-amz-website-redirect-location";
  GROWLER_ASSIGN_OR_RETURN(const bool replaces_headers, Replaces(request, "metadata"));
  GROWLER_ASSIGN_OR_RETURN(const bool replaces_tags, Replaces(request, "tagging"));
  if (source.name.bucket == request.bucket && source.name.key == request.key && !replaces_headers &&
      !request.HasHeader("x-amz-storage-class") && !request.HasHeader(kRedirect) &&
      !request.HasHeader("x-amz-server-side-encryption") &&
      !request.HasHeader("x-amz-checksum-algorithm")) {
    return Refuse(Code::kInvalidRequest,
                  "This copy request is illegal because it is trying to copy an object to itself "
                  "without changing the object's metadata, storage class, website redirect "
                  "location or encryption attributes.");
  }
  if (!replaces_tags) *metadata.mutable_tags() = source.object.metadata().tags();
  if (replaces_headers) return {};
  Pairs headers;
  for (const stored::Pair& header : source.object.metadata().headers()) {
    if (header.name() != kRedirect) *headers.Add() = header;
  }
  for (const stored::Pair& header : metadata.headers()) {
    if (header.name() == kRedirect) *headers.Add() = header;
  }
  *metadata.mutable_headers() = std::move(headers);
  return {};
}

// Unlike a GET's, this range must be whole and fit.
Result<Content> CopiedContent(const Request& request, const stored::Object& object) {
  const std::string_view header = request.Header("x-amz-copy-source-range");
  if (header.empty() || request.operation == Operation::kCopyObject)
    return Content::Of(object, 0, object.size());
  std::string_view rest = header;
  const bool is_bytes = TakeUntil("=", rest) == "bytes";
  const auto first = ParseNumber<std::uint64_t>(TakeUntil("-", rest));
  const auto last = ParseNumber<std::uint64_t>(rest);
  if (!is_bytes || !first || !last || *first > *last) {
    return InvalidArgument(
        "The x-amz-copy-source-range value must be of the form bytes=first-last where first and "
        "last are the zero-based offsets of the first and last bytes to copy",
        "x-amz-copy-source-range", header);
  }
  if (*first > object.size()) {
    return Refuse(Code::kInvalidRequest,
                  "The specified copy range is invalid for the source object size");
  }
  if (*last < object.size()) return Content::Of(object, *first, *last + 1);
  return InvalidArgument(
      fmt::format("Range specified is not valid for source object of size: {}", object.size()),
      "x-amz-copy-source-range", header);
}

Status Delete(const PlanContext& context, std::string_view key, std::string_view etag, Plan& plan) {
  std::string place = context.layout.Object(context.request.bucket, key);
  GROWLER_ASSIGN_OR_RETURN(const auto object, LoadRecord<stored::Object>(context.storage, place));
  GROWLER_RETURN_IF_ERROR(CheckDeleteCondition(etag, key, object));
  if (!object) return {};
  for (const stored::Extent& extent : object->extents()) context.DeleteBody(extent, plan);
  DeleteRecord(std::move(place), plan);
  return {};
}

}  // namespace

Result<CopySource> FindCopySource(const PlanContext& context) {
  const Request& request = context.request;
  CopySource source{.algorithm = Algorithm::kCrc64Nvme};
  GROWLER_ASSIGN_OR_RETURN(source.name, CopySourceOf(request));
  const AlgorithmInfo* algorithm = nullptr;
  if (request.operation == Operation::kCopyObject) {
    GROWLER_RETURN_IF_ERROR(context.Bucket(request.bucket));
    GROWLER_ASSIGN_OR_RETURN(algorithm, AlgorithmAskedBy(request));
  } else {
    GROWLER_ASSIGN_OR_RETURN(const stored::Upload upload, context.Upload());
    algorithm = AlgorithmOf(upload);
  }
  GROWLER_ASSIGN_OR_RETURN(source.object, context.Object(source.name.bucket, source.name.key));
  if (algorithm == nullptr && request.operation == Operation::kCopyObject)
    algorithm = AlgorithmOf(source.object);
  if (algorithm != nullptr) source.algorithm = algorithm->algorithm;
  const std::string_view failed = FailedReadCondition(context, source.object, /*of_source=*/true);
  if (!failed.empty()) return PreconditionFailed(failed);
  GROWLER_ASSIGN_OR_RETURN(source.content, CopiedContent(request, source.object));
  if (source.content.size <= kMaxUploadBytes) return source;
  return Refuse(Code::kInvalidRequest,
                fmt::format("The specified copy source is larger than the maximum allowable size "
                            "for a copy source: {}",
                            kMaxUploadBytes));
}

Result<Plan> PlanPutObject(const PlanContext& context) {
  const Request& request = context.request;
  GROWLER_RETURN_IF_ERROR(CheckWriteHeaders(request));
  GROWLER_RETURN_IF_ERROR(context.Bucket(request.bucket));
  stored::Object object;
  GROWLER_ASSIGN_OR_RETURN(*object.mutable_metadata(), MetadataOf(request));
  Algorithm algorithm = context.payload.given;
  if (context.source != nullptr) {
    GROWLER_RETURN_IF_ERROR(TakeOverMetadata(request, *context.source, *object.mutable_metadata()));
    algorithm = context.source->algorithm;
  }
  if (algorithm == Algorithm::kNone) algorithm = Algorithm::kCrc64Nvme;
  GROWLER_ASSIGN_OR_RETURN(const std::optional<stored::Object> before, context.FindObject());
  GROWLER_RETURN_IF_ERROR(CheckWriteCondition(request, before));

  Plan plan;
  for (int i = 0; before && i < before->extents_size(); ++i)
    context.DeleteBody(before->extents(i), plan);
  std::string place = context.layout.Object(request.bucket, request.key);
  const stored::Extent& extent = *object.add_extents() =
      context.StorePayload(algorithm, place, FirstBodyOf(before), plan);
  object.set_size(extent.size());
  object.set_etag(HexOf(extent.md5()));
  object.set_modified(context.seconds());
  object.set_algorithm(extent.algorithm());
  object.set_checksum(extent.checksum());
  PutRecord(std::move(place), object, plan);

  if (context.source != nullptr) {
    XmlWriter xml("CopyObjectResult");
    xml.AddTime("LastModified", object.modified()).Add("ETag", Quoted(object.etag()));
    AddChecksum(object, xml);
    plan.response = xml.Response();
  } else {
    plan.response.AddHeader("ETag", Quoted(object.etag()));
    AddChecksum(object, plan.response);
  }
  plan.response.headers += kEncryptionHeader;
  return plan;
}

Result<Plan> PlanDeleteObject(const PlanContext& context) {
  const Request& request = context.request;
  GROWLER_RETURN_IF_ERROR(context.Bucket(request.bucket));
  for (const char* header : {"x-amz-if-match-size", "x-amz-if-match-last-modified-time"}) {
    if (request.HasHeader(header)) return Refuse(Code::kNotImplemented, {{"Header", header}});
  }
  Plan plan{{.status = 204}};
  GROWLER_RETURN_IF_ERROR(Delete(context, request.key, request.Header("If-Match"), plan));
  return plan;
}

Result<Plan> PlanDeleteObjects(const PlanContext& context) {
  constexpr std::size_t kMaxDeletes = 1000;
  GROWLER_RETURN_IF_ERROR(context.Bucket(context.request.bucket));
  if (context.payload.given == Algorithm::kNone && !context.request.HasHeader("Content-MD5")) {
    return Refuse(Code::kInvalidRequest,
                  "Missing required header for this request: Content-MD5 OR x-amz-checksum-*");
  }
  GROWLER_ASSIGN_OR_RETURN(const XmlElement root, ParseXml(context.payload.rest, "Delete"));
  const bool is_quiet = EqualsIgnoringCase(root.TextOf("Quiet"), "true");
  XmlWriter xml("DeleteResult");
  Plan plan;
  std::size_t count = 0;
  for (const XmlElement& entry : root.children) {
    if (entry.name != "Object") continue;
    const std::string_view key = entry.TextOf("Key");
    const std::string_view version = entry.TextOf("VersionId");
    if (key.empty() || ++count > kMaxDeletes) return Refuse(Code::kMalformedXml);
    if (!version.empty() && version != "null") return Unserved("versioning (VersionId)");
    if (entry.Child("Size") != nullptr || entry.Child("LastModifiedTime") != nullptr)
      return Unserved("directory buckets (a delete by size or time)");
    GROWLER_RETURN_IF_ERROR(CheckKey(key));
    const Status deleted = count == context.options.slowed_deletion
                               ? Refuse(Code::kSlowDown)
                               : Delete(context, key, entry.TextOf("ETag"), plan);
    if (!deleted && HasCode(deleted.error(), Code::kInternalError)) return Failure(deleted.error());
    if (deleted && is_quiet) continue;
    xml.Open(deleted ? "Deleted" : "Error").Add("Key", key).AddUnlessEmpty("VersionId", version);
    if (!deleted)
      xml.Add("Code", CodeNameOf(deleted.error())).Add("Message", deleted.error().message);
    xml.Close();
  }
  if (count == 0) return Refuse(Code::kMalformedXml);
  plan.response = xml.Response();
  plan.deletions = count;
  return plan;
}

}  // namespace growler::s3
