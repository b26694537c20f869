#include "core/s3/storage/layout.h"

#include "core/model/ordered_bytes.h"

namespace growler::s3 {

Layout::Layout(std::uint32_t database_id) { AppendBigEndian(prefix_, database_id); }

std::optional<RecordKind> Layout::KindOf(std::string_view key) {
  if (key.size() < kPrefixBytes || key.starts_with('\xff')) return std::nullopt;
  const auto kind = static_cast<RecordKind>(key[kPrefixBytes - 1]);
  if (kind < RecordKind::kBucket || kind > RecordKind::kStagedBody) return std::nullopt;
  return kind;
}

std::string_view Layout::BucketPrefixOf(std::string_view key) {
  const std::size_t slash = key.find('/', kPrefixBytes);
  return key.substr(0, slash == std::string_view::npos ? kPrefixBytes : slash + 1);
}

KeyRange Layout::All() const {
  return {Prefix(RecordKind::kBucket), KeyRange::WithPrefix(Prefix(RecordKind::kStagedBody)).end};
}

std::string Layout::Bucket(std::string_view bucket) const {
  return Prefix(RecordKind::kBucket).append(bucket);
}

std::string Layout::Object(std::string_view bucket, std::string_view key) const {
  return Prefix(RecordKind::kObject).append(bucket).append("/").append(key);
}

std::string Layout::Uploads(std::string_view bucket, std::string_view key) const {
  return Prefix(RecordKind::kUpload).append(bucket).append("/").append(key);
}

std::string Layout::Upload(std::string_view bucket, std::string_view key,
                           std::string_view id) const {
  return Uploads(bucket, key).append(1, '\0').append(id);
}

std::string Layout::Parts(std::string_view bucket, std::string_view upload_id) const {
  return Prefix(RecordKind::kPart).append(bucket).append("/").append(upload_id).append("/");
}

std::string Layout::Part(std::string_view bucket, std::string_view upload_id,
                         std::uint32_t number) const {
  std::string key = Parts(bucket, upload_id);
  AppendBigEndian(key, number);
  return key;
}

std::string Layout::Chunks(std::string_view body) const {
  return Prefix(RecordKind::kChunk).append(body);
}

std::string Layout::Chunk(std::string_view body, std::uint64_t number) const {
  std::string key = Chunks(body);
  AppendBigEndian(key, static_cast<std::uint32_t>(number));
  return key;
}

std::string Layout::StagedBody(std::string_view body) const {
  return Prefix(RecordKind::kStagedBody).append(body);
}

}  // namespace growler::s3
