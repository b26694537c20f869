#pragma once

#include <memory>

#include "growler/env.h"
#include "tools/race/endpoint/service.h"

namespace growler::race {

// S3, in memory. The clock must outlive it.
std::unique_ptr<Service> OpenS3Service(Env& clock);

}  // namespace growler::race
