#include "core/s3/planning/planner.h"

#include <chrono>
#include <limits>
#include <utility>

#include "core/base/digest.h"
#include "core/base/parse_number.h"

namespace growler::s3 {

std::int64_t PlanContext::seconds() const {
  return std::chrono::floor<std::chrono::seconds>(options.now).time_since_epoch().count();
}

Result<stored::Bucket> PlanContext::Bucket(std::string_view name) const {
  GROWLER_ASSIGN_OR_RETURN(auto bucket, LoadRecord<stored::Bucket>(storage, layout.Bucket(name)));
  if (!bucket) return Refuse(Code::kNoSuchBucket, {{"BucketName", std::string(name)}});
  return std::move(*bucket);
}

Result<stored::Object> PlanContext::Object(std::string_view bucket, std::string_view key) const {
  GROWLER_RETURN_IF_ERROR(Bucket(bucket));
  GROWLER_ASSIGN_OR_RETURN(auto object,
                           LoadRecord<stored::Object>(storage, layout.Object(bucket, key)));
  if (!object) return NoSuchKey(key);
  return std::move(*object);
}

Result<stored::Upload> PlanContext::Upload() const {
  GROWLER_RETURN_IF_ERROR(Bucket(request.bucket));
  GROWLER_ASSIGN_OR_RETURN(
      auto upload,
      LoadRecord<stored::Upload>(storage, layout.Upload(request.bucket, request.key, UploadId())));
  if (!upload) return NoSuchUpload(UploadId());
  return std::move(*upload);
}

Result<std::optional<stored::Object>> PlanContext::FindObject() const {
  return LoadRecord<stored::Object>(storage, layout.Object(request.bucket, request.key));
}

// The id follows from the place and the bytes, so that writes to other keys do not change it.
stored::Extent PlanContext::StorePayload(Algorithm algorithm, std::string_view place,
                                         std::string_view replaced_body, Plan& plan) const {
  stored::Extent extent;
  extent.set_size(payload.size);
  extent.set_md5(payload.checksums.at(Algorithm::kMd5));
  extent.set_algorithm(static_cast<std::uint32_t>(algorithm));
  extent.set_checksum(payload.checksums.at(algorithm));
  extent.set_body(payload.staged
                      ? *payload.staged
                      : DigestOf(std::string(place).append(replaced_body) + extent.md5()));
  plan.staged = payload.staged;
  std::uint64_t number = (payload.size - payload.rest.size()) / kChunkBytes;
  for (std::size_t at = 0; at < payload.rest.size(); at += kChunkBytes)
    plan.batch.Put(layout.Chunk(extent.body(), number++), payload.rest.substr(at, kChunkBytes));
  return extent;
}

void PlanContext::DeleteBody(const stored::Extent& extent, Plan& plan) const {
  if (extent.size() > kChunkBytes) {
    plan.batch.DeleteRange(KeyRange::WithPrefix(layout.Chunks(extent.body())));
  } else if (extent.size() > 0) {
    plan.batch.Delete(layout.Chunk(extent.body(), 0));
  }
}

void PutRecord(std::string key, const google::protobuf::MessageLite& record, Plan& plan) {
  plan.batch.Put(key, record.SerializeAsString());
  plan.changed.push_back(std::move(key));
}

void DeleteRecord(std::string key, Plan& plan) {
  plan.batch.Delete(key);
  plan.changed.push_back(std::move(key));
}

Failure NoSuchKey(std::string_view key) {
  return Refuse(Code::kNoSuchKey, {{"Key", std::string(key)}});
}

Failure NoSuchUpload(std::string_view id) {
  return Refuse(Code::kNoSuchUpload, {{"UploadId", std::string(id)}});
}

Result<std::optional<std::uint32_t>> CountIn(const Request& request, std::string_view name) {
  const std::string text = request.Parameter(name).value_or("");
  if (text.empty()) return std::optional<std::uint32_t>();
  const std::optional<std::int32_t> count = ParseNumber<std::int32_t>(text);
  if (!count) {
    return InvalidArgument(fmt::format("Provided {} not an integer or within integer range", name),
                           name, text);
  }
  if (*count >= 0) return std::optional<std::uint32_t>(*count);
  return InvalidArgument(fmt::format("Argument {} must be an integer between 0 and {}", name,
                                     std::numeric_limits<std::int32_t>::max()),
                         name, text);
}

Result<std::uint32_t> PartNumberOf(const Request& request) {
  constexpr std::uint32_t kMaxParts = 10'000;
  const std::string text = request.Parameter("partNumber").value_or("");
  const std::uint32_t number = ParseNumber<std::uint32_t>(text).value_or(0);
  if (number >= 1 && number <= kMaxParts) return number;
  return InvalidArgument("Part number must be an integer between 1 and 10000, inclusive",
                         "partNumber", text);
}

}  // namespace growler::s3
