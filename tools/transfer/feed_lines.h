#pragma once

#include <memory>
#include <string>

#include "core/lake/sources/debezium_source.h"

namespace growler::transfer {

// The lines of a file or of standard input, as TextOf reads them. They end at an interrupt. With
// `follow`, the end of a file is only a pause.
Result<std::unique_ptr<lake::Lines>> OpenFeed(const std::string& path, bool follow);

}  // namespace growler::transfer
