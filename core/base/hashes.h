// Cryptographic hashes. MD5 and SHA-1 are only for formats that prescribe them.
#pragma once

#include <string>
#include <string_view>

// The functions that replace these would link all of OpenSSL, and load its providers at the start.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/md5.h>
#include <openssl/sha.h>

namespace growler {

template <typename Context, auto kInit, auto kUpdate, auto kFinal, std::size_t kBytes>
class Hash {
 public:
  Hash() { kInit(&context_); }

  static std::string Of(std::string_view bytes) { return Hash().Add(bytes).Finish(); }

  Hash& Add(std::string_view bytes) {
    kUpdate(&context_, bytes.data(), bytes.size());
    return *this;
  }

  // The digest's bytes. Nothing can be added afterwards.
  std::string Finish() {
    std::string digest(kBytes, '\0');
    kFinal(reinterpret_cast<unsigned char*>(digest.data()), &context_);
    return digest;
  }

 private:
  Context context_{};
};

using Md5 = Hash<MD5_CTX, MD5_Init, MD5_Update, MD5_Final, MD5_DIGEST_LENGTH>;
using Sha1 = Hash<SHA_CTX, SHA1_Init, SHA1_Update, SHA1_Final, SHA_DIGEST_LENGTH>;
using Sha256 = Hash<SHA256_CTX, SHA256_Init, SHA256_Update, SHA256_Final, SHA256_DIGEST_LENGTH>;
using Sha512 = Hash<SHA512_CTX, SHA512_Init, SHA512_Update, SHA512_Final, SHA512_DIGEST_LENGTH>;

// RFC 2104, for a hash whose blocks have 64 bytes.
template <typename Inner>
std::string Hmac(std::string_view key, std::string_view bytes) {
  constexpr std::size_t kBlockBytes = 64;
  std::string block = key.size() > kBlockBytes ? Inner::Of(key) : std::string(key);
  block.resize(kBlockBytes);
  const auto hash = [&block](char pad, std::string_view text) {
    std::string padded = block;
    for (char& c : padded) c = static_cast<char>(c ^ pad);
    return Inner().Add(padded).Add(text).Finish();
  };
  return hash(0x5c, hash(0x36, bytes));
}

}  // namespace growler
