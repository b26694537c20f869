// The ways to name a file on this machine.
#pragma once

#include <filesystem>
#include <string_view>

#include "growler/result.h"

namespace growler {

// Takes a path or a file: URL, which is not percent-decoded. Anything else gives kInvalidArgument.
Result<std::filesystem::path> PathOf(std::string_view url);

// Whether the two are equal, or are local and lead to one place. The file need not exist.
bool IsSameLocation(std::string_view left, std::string_view right);

}  // namespace growler
