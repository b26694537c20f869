#pragma once

#include <thread>

#include "tools/server/databases.h"

namespace growler::server {

// Expires items, trims streams and fills indexes, until the thread is destroyed.
[[nodiscard]] std::jthread StartMaintenance(Databases& databases);

}  // namespace growler::server
