// Where each of S3's records is stored. docs/internals/formats.md gives the bytes, which are
// frozen.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/units.h"
#include "core/model/storage.h"

namespace growler::s3 {

// They follow the engine's kinds.
enum class RecordKind : std::uint8_t {
  kBucket = 16,
  kObject = 17,
  kUpload = 18,
  kPart = 19,
  kChunk = 20,
  kStagedBody = 21,
};

// Each chunk of a body but the last has this size.
inline constexpr std::size_t kChunkBytes = 512 * kKiB;
inline constexpr std::size_t kBodyIdBytes = 32;

// The keys of one database.
class Layout {
 public:
  explicit Layout(std::uint32_t database_id);

  // Nothing for a key that is not S3's.
  static std::optional<RecordKind> KindOf(std::string_view key);
  // What follows the kind.
  static std::string_view NameIn(std::string_view key) { return key.substr(kPrefixBytes); }
  // The start that it shares with all keys of its kind in its bucket.
  static std::string_view BucketPrefixOf(std::string_view key);

  [[nodiscard]] std::string Prefix(RecordKind kind) const {
    return prefix_ + static_cast<char>(kind);
  }
  [[nodiscard]] KeyRange All() const;

  [[nodiscard]] std::string Bucket(std::string_view bucket) const;
  // With the start of a key or none, these two give a prefix.
  [[nodiscard]] std::string Object(std::string_view bucket, std::string_view key = "") const;
  [[nodiscard]] std::string Uploads(std::string_view bucket, std::string_view key = "") const;
  [[nodiscard]] std::string Upload(std::string_view bucket, std::string_view key,
                                   std::string_view id) const;
  [[nodiscard]] std::string Parts(std::string_view bucket, std::string_view upload_id) const;
  [[nodiscard]] std::string Part(std::string_view bucket, std::string_view upload_id,
                                 std::uint32_t number) const;
  [[nodiscard]] std::string Chunks(std::string_view body) const;
  [[nodiscard]] std::string Chunk(std::string_view body, std::uint64_t number) const;
  [[nodiscard]] std::string StagedBody(std::string_view body) const;

 private:
  static constexpr std::size_t kPrefixBytes = 5;

  std::string prefix_;
};

}  // namespace growler::s3
