#include "core/s3/wire/checksum.h"

#include <algorithm>
#include <array>

#include <boost/endian/conversion.hpp>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "core/base/check.h"
#include "core/base/hashes.h"
#include "core/base/text.h"

namespace growler::s3 {
namespace {

// In the order of Algorithm.
constexpr auto kAlgorithms = std::to_array<AlgorithmInfo>({
    {Algorithm::kCrc32, "CRC32", "x-amz-checksum-crc32", "ChecksumCRC32", 4},
    {Algorithm::kCrc32c, "CRC32C", "x-amz-checksum-crc32c", "ChecksumCRC32C", 4},
    {Algorithm::kCrc64Nvme, "CRC64NVME", "x-amz-checksum-crc64nvme", "ChecksumCRC64NVME", 8},
    {Algorithm::kSha1, "SHA1", "x-amz-checksum-sha1", "ChecksumSHA1", 20},
    {Algorithm::kSha256, "SHA256", "x-amz-checksum-sha256", "ChecksumSHA256", 32},
    {Algorithm::kSha512, "SHA512", "x-amz-checksum-sha512", "ChecksumSHA512", 64},
    {Algorithm::kMd5, "MD5", "x-amz-checksum-md5", "ChecksumMD5", 16},
    {Algorithm::kXxHash64, "XXHASH64", "x-amz-checksum-xxhash64", "ChecksumXXHASH64", 8},
    {Algorithm::kXxHash3, "XXHASH3", "x-amz-checksum-xxhash3", "ChecksumXXHASH3", 8},
    {Algorithm::kXxHash128, "XXHASH128", "x-amz-checksum-xxhash128", "ChecksumXXHASH128", 16},
});

std::string BigEndianBytes(std::uint64_t number, std::size_t bytes) {
  std::string text(bytes, '\0');
  for (std::size_t i = bytes; i-- > 0; number >>= 8U) text[i] = static_cast<char>(number);
  return text;
}

// A reflected CRC that starts and ends with all ones. No library in Debian 12 has CRC-64/NVME at
// more than a byte for each step, or can combine two.
class Crc {
 public:
  Crc(std::uint64_t polynomial, std::size_t bytes)
      : polynomial_(polynomial), bytes_(bytes), one_(std::uint64_t{1} << ((8 * bytes) - 1)) {
    for (std::size_t byte = 0; byte < 256; ++byte) {
      std::uint64_t crc = byte;
      for (auto& table : tables_) {
        for (int bit = 0; bit < 8; ++bit) crc = TimesX(crc);
        table.at(byte) = crc;
      }
    }
  }

  static const Crc& Of(Algorithm algorithm) {
    static const Crc kCrc32(0xedb88320, 4);
    static const Crc kCrc32c(0x82f63b78, 4);
    static const Crc kCrc64Nvme(0x9a6c9329ac4bc9b5, 8);
    if (algorithm == Algorithm::kCrc32) return kCrc32;
    return algorithm == Algorithm::kCrc32c ? kCrc32c : kCrc64Nvme;
  }

  [[nodiscard]] std::uint64_t Extend(std::uint64_t crc, std::string_view bytes) const {
    const std::uint64_t ones = one_ | (one_ - 1);
    crc ^= ones;
    for (; bytes.size() >= 16; bytes.remove_prefix(16)) {
      const auto* data = reinterpret_cast<const unsigned char*>(bytes.begin());
      const std::uint64_t word = crc ^ boost::endian::load_little_u64(data);
      crc = 0;
#pragma GCC unroll 8
      for (std::size_t i = 0; i < 8; ++i)
        crc ^= tables_[7 - i][data[8 + i]] ^ tables_[15 - i][(word >> (8 * i)) & 0xffU];
    }
    for (const char byte : bytes)
      crc = tables_[0][(crc ^ static_cast<unsigned char>(byte)) & 0xffU] ^ (crc >> 8U);
    return crc ^ ones;
  }

  // Multiplies it by x to the power of the bits in so many bytes.
  [[nodiscard]] std::uint64_t Shift(std::uint64_t crc, std::uint64_t bytes) const {
    for (std::uint64_t power = one_ >> 8U; bytes > 0; bytes >>= 1U, power = Times(power, power)) {
      if ((bytes & 1U) != 0) crc = Times(crc, power);
    }
    return crc;
  }

  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  [[nodiscard]] std::uint64_t TimesX(std::uint64_t number) const {
    return (number >> 1U) ^ ((number & 1U) != 0 ? polynomial_ : 0);
  }

  [[nodiscard]] std::uint64_t Times(std::uint64_t one, std::uint64_t other) const {
    std::uint64_t product = 0;
    for (std::uint64_t bit = one_; bit != 0; bit >>= 1U, other = TimesX(other))
      product ^= (one & bit) != 0 ? other : 0;
    return product;
  }

  std::uint64_t polynomial_;
  std::size_t bytes_;
  std::uint64_t one_;  // The polynomial 1, which is the top bit.
  std::array<std::array<std::uint64_t, 256>, 16> tables_{};
};

class CrcHasher final : public Hasher {
 public:
  explicit CrcHasher(Algorithm algorithm) : crc_(Crc::Of(algorithm)) {}

  void Add(std::string_view bytes) override { value_ = crc_.Extend(value_, bytes); }
  std::string Finish() override { return BigEndianBytes(value_, crc_.bytes()); }

 private:
  const Crc& crc_;
  std::uint64_t value_ = 0;
};

template <typename Hash>
class DigestHasher final : public Hasher {
 public:
  void Add(std::string_view bytes) override { hash_.Add(bytes); }
  std::string Finish() override { return hash_.Finish(); }

 private:
  Hash hash_;
};

class XxHasher final : public Hasher {
 public:
  explicit XxHasher(Algorithm algorithm) : algorithm_(algorithm) {
    XXH64_reset(&older_, 0);
    XXH3_64bits_reset(&newer_);  // Both widths have one state.
  }

  void Add(std::string_view bytes) override {
    algorithm_ == Algorithm::kXxHash64 ? XXH64_update(&older_, bytes.data(), bytes.size())
                                       : XXH3_64bits_update(&newer_, bytes.data(), bytes.size());
  }
  std::string Finish() override {
    if (algorithm_ == Algorithm::kXxHash64) return BigEndianBytes(XXH64_digest(&older_), 8);
    if (algorithm_ == Algorithm::kXxHash3) return BigEndianBytes(XXH3_64bits_digest(&newer_), 8);
    const XXH128_hash_t hash = XXH3_128bits_digest(&newer_);
    return BigEndianBytes(hash.high64, 8) + BigEndianBytes(hash.low64, 8);
  }

 private:
  XXH3_state_t newer_{};
  XXH64_state_t older_{};
  Algorithm algorithm_;
};

}  // namespace

std::span<const AlgorithmInfo> Algorithms() { return kAlgorithms; }

const AlgorithmInfo* InfoOf(Algorithm algorithm) {
  const std::size_t place = static_cast<std::size_t>(algorithm) - 1;
  return place < kAlgorithms.size() ? &kAlgorithms.at(place) : nullptr;
}

const AlgorithmInfo* AlgorithmNamed(std::string_view name) {
  const auto* found = std::ranges::find_if(kAlgorithms, [name](const AlgorithmInfo& each) {
    return EqualsIgnoringCase(each.name, name);
  });
  return found == kAlgorithms.end() ? nullptr : found;
}

std::unique_ptr<Hasher> Hasher::For(Algorithm algorithm) {
  GROWLER_CHECK(InfoOf(algorithm) != nullptr);
  switch (algorithm) {
    case Algorithm::kMd5:
      return std::make_unique<DigestHasher<Md5>>();
    case Algorithm::kSha1:
      return std::make_unique<DigestHasher<Sha1>>();
    case Algorithm::kSha256:
      return std::make_unique<DigestHasher<Sha256>>();
    case Algorithm::kSha512:
      return std::make_unique<DigestHasher<Sha512>>();
    default:
      if (InfoOf(algorithm)->is_crc()) return std::make_unique<CrcHasher>(algorithm);
      return std::make_unique<XxHasher>(algorithm);
  }
}

std::string ChecksumOf(Algorithm algorithm, std::string_view bytes) {
  const std::unique_ptr<Hasher> hasher = Hasher::For(algorithm);
  hasher->Add(bytes);
  return hasher->Finish();
}

std::string CombinedCrc(Algorithm algorithm, std::string_view first, std::string_view second,
                        std::uint64_t second_size) {
  const auto number_of = [](std::string_view bytes) {
    std::uint64_t number = 0;
    for (const char byte : bytes) number = (number << 8U) | static_cast<unsigned char>(byte);
    return number;
  };
  const Crc& crc = Crc::Of(algorithm);
  return BigEndianBytes(crc.Shift(number_of(first), second_size) ^ number_of(second), crc.bytes());
}

}  // namespace growler::s3
