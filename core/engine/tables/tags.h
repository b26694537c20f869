#pragma once

#include <vector>

#include "growler/result.h"
#include "growler/table_settings.h"

namespace growler::engine {

// Adds to `tags`, which are in order of key. A key that is there gets the new value.
Status AddTags(const std::vector<Tag>& added, std::vector<Tag>& tags);

}  // namespace growler::engine
