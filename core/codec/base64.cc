#include "core/codec/base64.h"

#include <boost/beast/core/detail/base64.hpp>

namespace growler {

namespace base64 = boost::beast::detail::base64;

std::string EncodeBase64(std::string_view bytes) {
  std::string text(base64::encoded_size(bytes.size()), '\0');
  text.resize(base64::encode(text.data(), bytes.data(), bytes.size()));
  return text;
}

std::optional<std::string> DecodeBase64(std::string_view text) {
  if (text.size() % 4 != 0) return std::nullopt;
  std::string bytes(base64::decoded_size(text.size()), '\0');
  // Beast stops at the padding, and just as quietly at a character outside the alphabet.
  const auto [written, read] = base64::decode(bytes.data(), text.data(), text.size());
  const std::string_view rest = text.substr(read);
  if (!rest.empty() && rest != "=" && rest != "==") return std::nullopt;
  bytes.resize(written);
  return bytes;
}

}  // namespace growler
