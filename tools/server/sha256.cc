#include "tools/server/sha256.h"

#include <array>
#include <cstdint>

#include <sha2.h>

namespace growler::server {

std::string Sha256(std::string_view bytes) {
  std::array<std::uint8_t, SHA256_DIGEST_LENGTH> digest{};
  SHA2_CTX context;
  SHA256Init(&context);
  SHA256Update(&context, reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
  SHA256Final(digest.data(), &context);
  return {digest.begin(), digest.end()};
}

// RFC 2104. libmd has no HMAC, and loading OpenSSL would slow the start.
std::string HmacSha256(std::string_view key, std::string_view bytes) {
  std::string block = key.size() > SHA256_BLOCK_LENGTH ? Sha256(key) : std::string(key);
  block.resize(SHA256_BLOCK_LENGTH);
  const auto hash = [&block](char pad, std::string_view text) {
    std::string padded = block;
    for (char& c : padded) c = static_cast<char>(c ^ pad);
    return Sha256(padded.append(text));
  };
  return hash(0x5c, hash(0x36, bytes));
}

}  // namespace growler::server
