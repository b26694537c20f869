#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <md5.h>

namespace growler {

// Only for formats that prescribe it: it is no protection against anyone.
class Md5 {
 public:
  Md5() { MD5Init(&context_); }

  Md5& Add(std::string_view bytes) {
    MD5Update(&context_, reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
    return *this;
  }

  // The digest's 16 bytes. Nothing can be added afterwards.
  std::string Finish() {
    std::string digest(MD5_DIGEST_LENGTH, '\0');
    MD5Final(reinterpret_cast<std::uint8_t*>(digest.data()), &context_);
    return digest;
  }

 private:
  MD5_CTX context_{};
};

}  // namespace growler
