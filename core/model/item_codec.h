// The flat encoding of item bodies. docs/storage-format.md gives the bytes, which are frozen.
#pragma once

#include <string>
#include <string_view>

#include "growler/result.h"
#include "growler/value.h"

namespace growler {

// Equal items give equal bytes.
std::string EncodeItem(const Item& item);

// kCorruption unless the bytes are a whole item.
Result<Item> DecodeItem(std::string_view bytes);

}  // namespace growler
