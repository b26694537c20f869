#pragma once

#include <memory>

#include "growler/env.h"
#include "tools/race/endpoint/service.h"

namespace growler::race {

// It claims every request, and refuses those that are not DynamoDB's. The clock must outlive it.
Result<std::unique_ptr<Service>> OpenDynamoService(Env& clock);

}  // namespace growler::race
