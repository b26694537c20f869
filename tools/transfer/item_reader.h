#pragma once

#include <functional>
#include <memory>

#include "core/codec/saved_text.h"
#include "growler/result.h"

namespace growler::transfer {

// Reads a file of JSON objects, each an export's {"Item": ...} or a scan's {"Items": [...]}, and
// holds one item in memory at a time. It stops at the first error, its own or the visitor's, whose
// message it starts with "line N: ".
Status ReadItems(std::unique_ptr<ByteSource> file, const std::function<Status(Item)>& visit);

}  // namespace growler::transfer
