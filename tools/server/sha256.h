#pragma once

#include <string>
#include <string_view>

namespace growler::server {

// These two give 32 bytes.
std::string Sha256(std::string_view bytes);
std::string HmacSha256(std::string_view key, std::string_view bytes);

}  // namespace growler::server
