// How the protocol spells namespaces and page tokens in a URL.
#pragma once

#include <string>
#include <string_view>

#include "growler/catalog.h"

namespace growler::catalog::rest {

// The protocol joins a namespace's levels with the byte 0x1F.
Namespace LevelsIn(std::string_view joined);

// A page token is the hexadecimal of a name, so that it needs no escapes.
std::string ToPageToken(std::string_view name);
Result<std::string> FromPageToken(std::string_view token);

}  // namespace growler::catalog::rest
