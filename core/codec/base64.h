#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace growler {

std::string EncodeBase64(std::string_view bytes);

// Empty unless `text` is padded base64 and nothing else.
std::optional<std::string> DecodeBase64(std::string_view text);

}  // namespace growler
