#pragma once

#include "core/engine/planning/plan_context.h"

namespace growler::engine {

// Checks the request and works out the table, but not whether its name is free.
Result<Table> MakeTable(const CreateTableRequest& request, const PlanContext& context);

}  // namespace growler::engine
