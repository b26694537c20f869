#include "tools/diff/diff_run.h"

#include <algorithm>
#include <utility>

#include "core/base/check.h"

namespace growler::diff {
namespace {

using MaybeDisagreement = std::optional<Disagreement>;

constexpr Duration kLagPause(50);

bool ChangesTable(const Call& call) { return call.operation.ends_with("Table"); }

Call ScanOf(const std::string& table) {
  return {"Scan", Json::object({{"TableName", table}, {"ConsistentRead", true}})};
}

Call DescriptionOf(const std::string& table) {
  return {"DescribeTable", Json::object({{"TableName", table}})};
}

}  // namespace

DiffRun::DiffRun(DiffContext& context) : context_(context) { context.sandbox.Empty(); }

Result<MaybeDisagreement> DiffRun::Play(const Call& call) {
  if (context_.lacking.contains(call.operation)) return MaybeDisagreement();
  GROWLER_ASSIGN_OR_RETURN(MaybeDisagreement found, Compare(call));
  if (found || context_.lacking.contains(call.operation)) return found;
  GROWLER_ASSIGN_OR_RETURN(found, Inspect(call));
  if (found) return found;

  history_.push_back(call);
  const std::string named = TextOf(call.body, "TableName");
  if (ChangesTable(call) && !Describe(named).is_null()) items_.try_emplace(named);
  for (const std::string& table : TablesWrittenBy(call)) items_[table] = ItemsOf(table);
  return found;
}

Result<MaybeDisagreement> DiffRun::Compare(const Call& call) {
  GROWLER_ASSIGN_OR_RETURN(Reply theirs, Ask(context_.sandbox, call));
  if (theirs.error == "UnknownOperationException" || theirs.error == "HTTP 501") {
    if (call.operation == "CreateTable")
      return Fail(ErrorCode::kUnknownOperation, "The endpoint lacks CreateTable");
    context_.lacking.insert(call.operation);
    return MaybeDisagreement();
  }
  GROWLER_ASSIGN_OR_RETURN(const Reply ours, Ask(*reference_, call));
  const Strictness strictness{context_.messages, SortKeysOf(call)};
  const bool may_lag = call.body.contains("IndexName") && !call.body.contains("ConsistentRead") &&
                       ours.error.empty() && theirs.error.empty();
  for (const Time end = context_.env.Now() + context_.settle;;) {
    const std::optional<Difference> difference = Differ(call, ours, theirs, strictness);
    if (!difference) return MaybeDisagreement();
    if (!may_lag || context_.env.Now() >= end)
      return MaybeDisagreement({*difference, std::nullopt, ours, theirs});
    context_.env.Sleep(kLagPause);
    GROWLER_ASSIGN_OR_RETURN(theirs, Ask(context_.sandbox, call));
  }
}

Result<MaybeDisagreement> DiffRun::Inspect(const Call& call) {
  std::vector<Call> inspections;
  if (ChangesTable(call)) inspections.push_back(DescriptionOf(TextOf(call.body, "TableName")));
  for (const std::string& table : TablesWrittenBy(call)) inspections.push_back(ScanOf(table));
  for (const Call& inspection : inspections) {
    if (context_.lacking.contains(inspection.operation)) continue;
    GROWLER_ASSIGN_OR_RETURN(MaybeDisagreement found, Compare(inspection));
    if (!found) continue;
    Difference& difference = found->difference;
    difference.summary = fmt::format("after {}, {}", call.operation, difference.summary);
    if (difference.kind.starts_with(inspection.operation)) difference.kind += " " + call.operation;
    found->inspection = inspection;
    return found;
  }
  return MaybeDisagreement();
}

Result<bool> DiffRun::Reconcile(const Call& call) {
  if (ChangesTable(call)) return Describe(TextOf(call.body, "TableName")).is_null();
  for (const std::string& table : TablesWrittenBy(call)) {
    const Json items = ItemsOf(table);
    GROWLER_ASSIGN_OR_RETURN(const Reply theirs, Ask(context_.sandbox, ScanOf(table)));
    for (const Call& rewrite : Rewrites(table, Member(theirs.body, "Items"), items))
      GROWLER_RETURN_IF_ERROR(context_.sandbox.Send(rewrite));
    for (Call& rewrite : Rewrites(table, items_[table], items))
      history_.push_back(std::move(rewrite));
    items_[table] = items;
  }
  GROWLER_ASSIGN_OR_RETURN(const MaybeDisagreement left, Inspect(call));
  return !left;
}

std::vector<Call> DiffRun::Shortcut() const {
  std::vector<Call> calls;
  for (const Call& call : history_) {
    if (call.operation == "CreateTable") calls.push_back(call);
  }
  for (const auto& [table, items] : items_) {
    for (Call& put : Rewrites(table, Json(), items)) calls.push_back(std::move(put));
  }
  // After the puts, since a new index tolerates old items that it would refuse as new ones.
  for (const Call& call : history_) {
    if (call.operation == "UpdateTable") calls.push_back(call);
  }
  return calls;
}

std::vector<std::string> DiffRun::TablesWrittenBy(const Call& call) const {
  std::vector<std::string> tables;
  if (ChangesTable(call) || call.operation == "Query" || call.operation == "Scan" ||
      call.operation.find("Get") != std::string::npos)
    return tables;
  const std::string text = Dump(call.body);
  for (const auto& [table, items] : items_) {
    if (text.find('"' + table + '"') != std::string::npos) tables.push_back(table);
  }
  return tables;
}

Json DiffRun::Describe(const std::string& table) const {
  return Member(reference_->Send(DescriptionOf(table)).value().body, "Table");
}

Json DiffRun::ItemsOf(const std::string& table) const {
  return Member(Ask(*reference_, ScanOf(table)).value().body, "Items");
}

std::vector<std::string> DiffRun::SortKeysOf(const Call& call) const {
  std::vector<std::string> names;
  if (call.operation != "Query") return names;
  const Json table = Describe(TextOf(call.body, "TableName"));
  const Json* source = &table;
  for (const char* kind : {"GlobalSecondaryIndexes", "LocalSecondaryIndexes"}) {
    for (const Json& index : Member(table, kind)) {
      if (Member(index, "IndexName") == Member(call.body, "IndexName")) source = &index;
    }
  }
  for (const Json& key : Member(*source, "KeySchema")) {
    if (TextOf(key, "KeyType") == "RANGE") names.push_back(TextOf(key, "AttributeName"));
  }
  return names;
}

// The deletes and puts that turn one list of items into another.
std::vector<Call> DiffRun::Rewrites(const std::string& table, const Json& from,
                                    const Json& to) const {
  const auto missing = [](const Json& items, const Json& others) {
    const Json canonical = Canonical(others, /*by_value=*/false);
    std::vector<Json> found;
    for (const Json& item : items) {
      if (std::count(canonical.begin(), canonical.end(), Canonical(item, /*by_value=*/false)) == 0)
        found.push_back(item);
    }
    return found;
  };
  const Json description = Describe(table);
  std::vector<Call> calls;
  for (const Json& item : missing(from, to)) {
    Json key = Json::object();
    for (const Json& element : Member(description, "KeySchema")) {
      const std::string name = TextOf(element, "AttributeName");
      key[name] = Member(item, name);
    }
    calls.push_back({"DeleteItem", Json::object({{"TableName", table}, {"Key", key}})});
  }
  for (const Json& item : missing(to, from))
    calls.push_back({"PutItem", Json::object({{"TableName", table}, {"Item", item}})});
  return calls;
}

}  // namespace growler::diff
