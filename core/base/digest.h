#pragma once

#include <string>
#include <string_view>

namespace growler {

// XXH3's 128 bits in hexadecimal. It is stored, so it never changes.
std::string DigestOf(std::string_view bytes);

}  // namespace growler
