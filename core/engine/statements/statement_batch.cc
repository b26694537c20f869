// BatchExecuteStatement. Each statement succeeds or fails by itself.

#include <algorithm>
#include <utility>

#include "core/base/check.h"
#include "core/engine/planning/capacity.h"
#include "core/engine/planning/operations.h"
#include "core/engine/statements/statement_steps.h"
#include "core/engine/storage/key_rules.h"
#include "core/model/limits.h"
#include "core/partiql/parser.h"

namespace growler::engine {
namespace {

// A statement that names one item of a table.
struct BatchStep {
  std::size_t number = 0;
  std::unique_ptr<partiql::Lowered> statement;
  TableRef table;
  Item key;
  std::string stored_key;

  [[nodiscard]] bool reads() const { return statement->verb() == partiql::Verb::kSelect; }
};

Result<Item> KeyReadInBatch(const partiql::Lowered& select, const Table& table) {
  GROWLER_ASSIGN_OR_RETURN(NamedKey named, KeyNamedBy(select, table));
  if (select.index() != nullptr || !named.whole || named.says_more) {
    return Invalid(
        "Select statements within BatchExecuteStatement must specify the primary key in the where "
        "clause.");
  }
  GROWLER_RETURN_IF_ERROR(CheckKeyTypes(table, named.key));
  return std::move(named.key);
}

Result<BatchStep> PrepareStep(std::size_t number, const Statement& request,
                              const PlanContext& context) {
  BatchStep step{number};
  GROWLER_RETURN_IF_ERROR(CheckParameters(request));
  GROWLER_ASSIGN_OR_RETURN(step.statement, LowerStatement(request, context));
  if (step.statement->verb() == partiql::Verb::kExists) return partiql::ExistsOutOfPlace();
  GROWLER_ASSIGN_OR_RETURN(step.table, context.FindTable(step.statement->table()));
  GROWLER_ASSIGN_OR_RETURN(step.key, step.reads() ? KeyReadInBatch(*step.statement, *step.table)
                                                  : KeyWrittenBy(*step.statement, *step.table));
  step.stored_key = Keyspace{step.table.get()}.StoredKey(step.key);
  return step;
}

Status CheckStepsAgree(const std::vector<BatchStep>& steps) {
  if (std::ranges::any_of(steps, &BatchStep::reads) &&
      !std::ranges::all_of(steps, &BatchStep::reads)) {
    return Invalid("Read and write requests together in the same batch is not supported.");
  }
  for (const BatchStep& step : steps) {
    if (std::ranges::count(steps, step.stored_key, &BatchStep::stored_key) > 1) {
      return Invalid("Provided list of item keys contains duplicates");
    }
  }
  return {};
}

// Gives the item that the statement returns, if any.
Result<std::optional<Item>> RunStep(const BatchStep& step, const Statement& request,
                                    const PlanContext& context, Meter& meter, ChangeSet& changes) {
  const partiql::Lowered& statement = *step.statement;
  if (step.reads()) {
    GROWLER_RETURN_IF_ERROR(CheckKeyValues(step.table->key, step.key));
    GROWLER_ASSIGN_OR_RETURN(std::optional<Item> item, context.Load(step.stored_key));
    meter.Read(step.table->name, item, request.consistent_read);
    if (item) item = statement.RowOf(std::move(*item));
    return item;
  }
  const ItemWrite write = WriteOf(request, statement, *step.table, step.key);
  GROWLER_ASSIGN_OR_RETURN(std::string key, Locate(write, *step.table));
  GROWLER_ASSIGN_OR_RETURN(AppliedWrite applied,
                           ApplyStatement(write, step.table, std::move(key), context));
  meter.Write(step.table->name, applied.change);
  return ReturnedBy(statement, changes.items.emplace_back(std::move(applied.change)));
}

// Passes on an error that is not the statement's own.
Status NoteFault(Error error, StatementResult& result) {
  const std::string_view code = MemberCodeOf(error);
  if (code.empty()) return Failure(std::move(error));
  result.error = {std::string(code), std::move(error.message), std::move(error.item)};
  return {};
}

}  // namespace

PlanFor<BatchExecuteStatementRequest> PlanOperation(const BatchExecuteStatementRequest& request,
                                                    const PlanContext& context) {
  Constraints constraints;
  Constrain(constraints, request.statements, "statements", kMaxBatchWrites);
  GROWLER_RETURN_IF_ERROR(
      constraints.Known(request.return_capacity, "returnConsumedCapacity").Check());

  Planned<BatchExecuteStatementResponse> plan;
  std::vector<StatementResult>& results = plan.response.responses;
  results.resize(request.statements.size());
  std::vector<BatchStep> steps;
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (Result<BatchStep> step = PrepareStep(i, request.statements[i], context)) {
      steps.push_back(std::move(*step));
    } else {
      GROWLER_RETURN_IF_ERROR(NoteFault(std::move(step.error()), results[i]));
    }
  }
  GROWLER_RETURN_IF_ERROR(CheckStepsAgree(steps));

  std::vector<std::string_view> locked;
  locked.reserve(steps.size());
  for (const BatchStep& step : steps) locked.emplace_back(step.stored_key);
  context.Lock(locked);
  Meter meter(request.return_capacity);
  for (const BatchStep& step : steps) {
    // Only a statement that gets this far is told its table.
    StatementResult& result = results[step.number];
    result.table = step.table->name;
    if (auto item = RunStep(step, request.statements[step.number], context, meter, plan.changes)) {
      result.item = std::move(*item);
    } else {
      GROWLER_RETURN_IF_ERROR(NoteFault(std::move(item.error()), result));
    }
  }
  plan.response.capacity = meter.TakeAll();
  return plan;
}

}  // namespace growler::engine
