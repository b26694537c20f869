#include "core/base/check.h"
#include "core/engine/planning/constraints.h"
#include "core/engine/planning/operations.h"

namespace growler::engine {

PlanFor<ListTablesRequest> PlanOperation(const ListTablesRequest& request,
                                         const PlanContext& context) {
  constexpr std::int64_t kMaxNames = 100;
  Constraints constraints;
  if (request.exclusive_start_table) {
    constraints.Name(*request.exclusive_start_table, "exclusiveStartTableName");
  }
  GROWLER_RETURN_IF_ERROR(constraints.Number(request.limit, "limit", 1, kMaxNames).Check());

  const auto& tables = context.schema.tables;
  ListTablesResponse response;
  auto next = tables.upper_bound(request.exclusive_start_table.value_or(""));
  for (; next != tables.end() && std::ssize(response.tables) < request.limit.value_or(kMaxNames);
       ++next) {
    response.tables.push_back(next->first);
  }
  if (next != tables.end()) response.last_evaluated_table = response.tables.back();
  return Planned<ListTablesResponse>{std::move(response)};
}

}  // namespace growler::engine
