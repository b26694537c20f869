#include <algorithm>

#include "core/engine/constraints.h"
#include "core/engine/key_rules.h"
#include "core/engine/operations.h"
#include "core/engine/page_read.h"
#include "core/expression/bind.h"
#include "core/expression/key_condition.h"
#include "core/model/check.h"
#include "core/model/ordered_bytes.h"

namespace growler::engine {
namespace {

using expression::Grammar;
using expression::KeyTerm;
using expression::Op;

Status CheckFields(const QueryRequest& request) {
  GROWLER_RETURN_IF_ERROR(CheckTableName(request.table));
  Constraints constraints;
  if (request.index) constraints.Name(*request.index, "indexName");
  constraints.Known(request.select, "select")
      .Known(request.return_capacity, "returnConsumedCapacity");
  // Worded unlike Scan's.
  if (request.limit && *request.limit < 1) {
    constraints.Violated(std::nullopt, "Limit", "have value greater than or equal to 1");
  }
  return constraints.Check();
}

Failure UnsupportedCondition() { return Invalid("Query key condition not supported"); }

Failure MissedElement(const KeyAttribute& attribute) {
  return Invalid("Query condition missed key schema element: {}", attribute.name);
}

// The terms in the key's order. They must cover the partition key and some leading attributes of
// the sort key, and only the last sort attribute may have anything but an equality.
Result<std::vector<KeyTerm>> MatchToKey(const std::vector<KeyTerm>& terms, const KeySchema& key) {
  std::vector<KeyTerm> matched;
  const std::size_t needed =
      std::max(key.partition_size, std::min(terms.size(), key.attributes.size()));
  for (const KeyAttribute& attribute : std::span(key.attributes).first(needed)) {
    const auto term = std::ranges::find(terms, attribute.name, &KeyTerm::attribute);
    if (term == terms.end()) return MissedElement(attribute);
    matched.push_back(*term);
    for (const Value* operand : term->operands) {
      if (operand->type() != attribute.type) {
        return InvalidParameter("Condition parameter type does not match schema type");
      }
      GROWLER_RETURN_IF_ERROR(CheckKeyValues(key, {{attribute.name, *operand}}));
    }
    const bool may_be_range = matched.size() == needed && needed > key.partition_size;
    if (term->op != Op::kEqual && !may_be_range) return UnsupportedCondition();
  }
  if (matched.size() < terms.size()) return UnsupportedCondition();
  return matched;
}

// The keys that start with `prefix` and go on with a value that satisfies the term.
KeyRange Narrow(const std::string& prefix, const KeyTerm& term) {
  const auto equal_to = [&prefix](const Value* value) {
    std::string key = prefix;
    AppendOrdered(key, *value);
    return KeyRange::WithPrefix(key);
  };
  const KeyRange all = KeyRange::WithPrefix(prefix);
  KeyRange equal = equal_to(term.operands.front());
  switch (term.op) {
    case Op::kLess:
      return {all.begin, equal.begin};
    case Op::kLessOrEqual:
      return {all.begin, equal.end};
    case Op::kGreater:
      return {equal.end, all.end};
    case Op::kGreaterOrEqual:
      return {equal.begin, all.end};
    case Op::kBetween:
      return {equal.begin, equal_to(term.operands.back()).end};
    case Op::kBeginsWith: {
      std::string key = prefix;
      AppendOrderedPrefix(key, *term.operands.front());
      return KeyRange::WithPrefix(key);
    }
    default:
      return equal;
  }
}

struct Selection {
  std::string partition;
  KeyRange range;
};

Result<Selection> SelectKeys(const std::vector<KeyTerm>& terms, const Keyspace& keyspace) {
  GROWLER_ASSIGN_OR_RETURN(const std::vector<KeyTerm> matched, MatchToKey(terms, keyspace.key()));
  const std::size_t partition_size = keyspace.key().partition_size;
  Item partition_key;
  for (const KeyTerm& term : std::span(matched).first(partition_size)) {
    partition_key.Set(std::string(term.attribute), *term.operands.front());
  }
  Selection selection{keyspace.PartitionPrefix(partition_key)};
  selection.range = KeyRange::WithPrefix(selection.partition);
  // After an equality, the range's begin is the prefix of all its keys.
  for (const KeyTerm& term : std::span(matched).subspan(partition_size)) {
    selection.range = Narrow(selection.range.begin, term);
  }
  return selection;
}

Status CheckFilterAvoidsKey(const PageRead& read) {
  if (!read.filter) return {};
  for (const expression::Path& path : read.filter->paths) {
    if (!read.keyspace.key().Has(path.front().name)) continue;
    return Invalid(
        "Filter Expression can only contain non-primary key attributes: Primary key attribute: {}",
        path.front().name);
  }
  return {};
}

Result<std::optional<std::string>> StartOf(const QueryRequest& request, const PageRead& read,
                                           const Selection& selection) {
  if (!request.exclusive_start_key) return std::optional<std::string>();
  GROWLER_ASSIGN_OR_RETURN(std::string start, read.LocateStart(*request.exclusive_start_key));
  if (!start.starts_with(selection.partition)) {
    return Invalid(
        "The provided starting key is outside query boundaries based on provided conditions");
  }
  if (!selection.range.Contains(start)) {
    return Invalid("The provided starting key does not match the range key predicate");
  }
  return std::optional(std::move(start));
}

}  // namespace

PlanFor<QueryRequest> PlanOperation(const QueryRequest& request, const View& view) {
  GROWLER_RETURN_IF_ERROR(CheckFields(request));
  PageRead read{request.select, request.limit};
  std::optional<expression::Expression> key_condition;
  GROWLER_RETURN_IF_ERROR(expression::Bind(
      view.expressions, request.names, request.values,
      {{"FilterExpression", Grammar::kCondition, request.filter, read.filter},
       {"KeyConditionExpression", Grammar::kCondition, request.key_condition, key_condition},
       {"ProjectionExpression", Grammar::kProjection, request.projection, read.projection}}));
  if (!key_condition) {
    return Invalid(
        "Either the KeyConditions or KeyConditionExpression parameter must be specified in the "
        "request.");
  }
  GROWLER_RETURN_IF_ERROR(read.CheckSelect(request.index.has_value()));
  GROWLER_ASSIGN_OR_RETURN(const std::vector<KeyTerm> terms, KeyTermsOf(*key_condition));

  GROWLER_ASSIGN_OR_RETURN(const TableRef table, view.FindTable(request.table));
  GROWLER_RETURN_IF_ERROR(read.Open(*table, request.index, request.consistent_read));
  GROWLER_ASSIGN_OR_RETURN(const Selection selection, SelectKeys(terms, read.keyspace));
  GROWLER_RETURN_IF_ERROR(CheckFilterAvoidsKey(read));
  GROWLER_ASSIGN_OR_RETURN(const auto start, StartOf(request, read, selection));
  const Direction direction =
      request.scan_index_forward ? Direction::kForward : Direction::kBackward;
  GROWLER_ASSIGN_OR_RETURN(Page page, read.Fill(selection.range, start, direction, view));
  return Planned<Page>{std::move(page)};
}

}  // namespace growler::engine
