#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace growler::s3 {

// These numbers are stored.
enum class Algorithm : std::uint8_t {
  kNone,
  kCrc32,
  kCrc32c,
  kCrc64Nvme,
  kSha1,
  kSha256,
  kSha512,
  kMd5,
  kXxHash64,
  kXxHash3,
  kXxHash128,
};

struct AlgorithmInfo {
  Algorithm algorithm;
  std::string_view name;     // "CRC32"
  std::string_view header;   // "x-amz-checksum-crc32"
  std::string_view element;  // "ChecksumCRC32"
  std::size_t bytes;

  [[nodiscard]] bool is_crc() const { return name.starts_with("CRC"); }
};

std::span<const AlgorithmInfo> Algorithms();
// Null for kNone, and for a number that is no algorithm.
const AlgorithmInfo* InfoOf(Algorithm algorithm);
// In any letter case. Null if there is none.
const AlgorithmInfo* AlgorithmNamed(std::string_view name);

class Hasher {
 public:
  static std::unique_ptr<Hasher> For(Algorithm algorithm);
  virtual ~Hasher() = default;

  virtual void Add(std::string_view bytes) = 0;
  // Big-endian. Nothing can be added afterwards.
  virtual std::string Finish() = 0;
};

std::string ChecksumOf(Algorithm algorithm, std::string_view bytes);
// The CRC of two pieces together, from that of each. That of nothing is all zeros.
std::string CombinedCrc(Algorithm algorithm, std::string_view first, std::string_view second,
                        std::uint64_t second_size);

}  // namespace growler::s3
