#pragma once

#include "core/engine/planning/capacity.h"
#include "core/engine/planning/plan_context.h"
#include "core/partiql/lowered.h"
#include "growler/statement_requests.h"

namespace growler::engine {

// One page of the request's SELECT, which is on `table`.
Result<ExecuteStatementResponse> SelectPage(const ExecuteStatementRequest& request,
                                            const partiql::Lowered& select, const Table& table,
                                            const PlanContext& context, Meter& meter);

}  // namespace growler::engine
