// The flat encoding of item bodies. docs/internals/formats.md gives the bytes, which are frozen.
#pragma once

#include <string>
#include <string_view>

#include "growler/result.h"
#include "growler/value.h"

namespace growler {

// Equal items give equal bytes: those of each attribute, in order of name.
std::string EncodeItem(const Item& item);
// As EncodeItem({{name, map}}), without the copy.
std::string EncodeMapAttribute(std::string_view name, const Item& map);

// kCorruption unless the bytes are a whole item.
Result<Item> DecodeItem(std::string_view bytes);

}  // namespace growler
