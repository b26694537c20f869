#include <algorithm>
#include <set>

#include "core/base/check.h"
#include "core/engine/items/key_ranges.h"
#include "core/engine/items/page_read.h"
#include "core/engine/planning/member_rules.h"
#include "core/engine/planning/operations.h"
#include "core/engine/storage/key_rules.h"
#include "core/expression/bind.h"
#include "core/expression/key_condition.h"
#include "core/expression/legacy.h"
#include "core/model/item_rules.h"

namespace growler::engine {
namespace {

using expression::Grammar;
using expression::KeyTerm;
using expression::Op;

Status CheckKeyOperands(const KeyTerm& term, const KeyAttribute& attribute, const KeySchema& key) {
  for (const Value* operand : term.operands) {
    if (operand->type() != attribute.type) {
      return InvalidParameter("Condition parameter type does not match schema type");
    }
    GROWLER_RETURN_IF_ERROR(CheckKeyValues(key, {{attribute.name, *operand}}));
  }
  return {};
}

const KeyTerm* TermOn(const KeyAttribute& attribute, const std::vector<KeyTerm>& terms) {
  const auto term = std::ranges::find(terms, attribute.name, &KeyTerm::attribute);
  return term == terms.end() ? nullptr : &*term;
}

// Every sort attribute before one that has a condition needs an equality.
Status CheckSortPrefix(const std::vector<KeyTerm>& terms, const KeySchema& key) {
  std::vector<std::string_view> loose;
  for (const KeyAttribute& attribute : key.sort()) {
    const KeyTerm* term = TermOn(attribute, terms);
    if (term != nullptr && !loose.empty()) {
      return Invalid(
          "RANGE key attributes {} must have equality conditions specified in the query because a "
          "condition is present on key attribute {}",
          JoinWithCommas(loose, std::identity()), attribute.name);
    }
    if (term == nullptr || term->op != Op::kEqual) loose.emplace_back(attribute.name);
  }
  return {};
}

// The terms in the key's order. They must cover the partition key and some leading attributes of
// the sort key, and only the last sort attribute may have anything but an equality.
Result<std::vector<KeyTerm>> MatchToKey(const std::vector<KeyTerm>& terms, const KeySchema& key) {
  if (terms.size() > key.attributes.size()) {
    return Invalid(
        "The number of query conditions ({}) exceeds the number of key attributes defined in the "
        "schema ({})",
        terms.size(), key.attributes.size());
  }
  std::vector<KeyTerm> matched;
  const std::size_t needed = std::max(key.partition_size, terms.size());
  for (const KeyAttribute& attribute : std::span(key.attributes).first(needed)) {
    if (matched.size() == key.partition_size) GROWLER_RETURN_IF_ERROR(CheckSortPrefix(terms, key));
    const KeyTerm* term = TermOn(attribute, terms);
    if (term == nullptr) {
      return Invalid("Query condition missed key schema element: {}", attribute.name);
    }
    GROWLER_RETURN_IF_ERROR(CheckKeyOperands(*term, attribute, key));
    if (term->op != Op::kEqual && matched.size() < key.partition_size) {
      return Invalid("Query key condition not supported");
    }
    matched.push_back(*term);
  }
  return matched;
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
    GROWLER_CHECK(term.op == Op::kEqual || &term == &matched.back());
    selection.range = Narrow(selection.range.begin, term);
  }
  return selection;
}

Status CheckQueryFilter(const QueryRequest& request, const PageRead& read) {
  if (!read.filter) return {};
  for (const expression::Path& path : read.filter->paths) {
    if (!read.keyspace.key().Has(path.front().name)) continue;
    return Invalid("{} can only contain non-primary key attributes: Primary key attribute: {}",
                   request.legacy_filter ? "QueryFilter" : "Filter Expression", path.front().name);
  }
  const std::vector<std::string_view> missing = read.Unprojected(read.filter);
  if (missing.empty() || read.NeedsTable()) return {};
  return InvalidParameter("Secondary index {} does not project one or more filter attributes: [{}]",
                          read.keyspace.index->name, JoinWithCommas(missing, std::identity()));
}

// Whether `key` has the names of the table's and the index's key attributes, and no others.
bool NamesWholeKey(const Item& key, const Keyspace& keyspace) {
  std::set<std::string_view> names;
  for (const KeySchema* schema : {&keyspace.table->key, &keyspace.key()}) {
    for (const KeyAttribute& attribute : schema->attributes) names.insert(attribute.name);
  }
  return std::ranges::equal(key, names, {}, &Attribute::name);
}

Result<std::optional<std::string>> StartOf(const QueryRequest& request, const PageRead& read,
                                           const Selection& selection) {
  if (!request.exclusive_start_key) return std::optional<std::string>();
  if (!NamesWholeKey(*request.exclusive_start_key, read.keyspace)) {
    return Invalid("The provided starting key is invalid");
  }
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

Status CheckQueryStyle(const QueryRequest& request) {
  // KeyConditions may go with the other expressions, though not with the one that replaced it.
  return expression::CheckOneStyle(
      {{"AttributesToGet", request.attributes_to_get.has_value()},
       {"QueryFilter", request.legacy_filter.has_value()},
       {"ConditionalOperator", request.conditional_operator.is_set()},
       {"KeyConditions", request.key_conditions && request.key_condition}},
      {{"ProjectionExpression", request.projection.has_value()},
       {"FilterExpression", request.filter.has_value()},
       {"KeyConditionExpression", request.key_condition.has_value()}});
}

// All that needs no table. Fills `read`, and gives the key condition.
Result<expression::Expression> PrepareQuery(const QueryRequest& request, const PlanContext& context,
                                            PageRead& read) {
  constexpr Wording kWording = Wording::kCurrent;
  GROWLER_RETURN_IF_ERROR(CheckQueryStyle(request));
  GROWLER_RETURN_IF_ERROR(read.Lower(request.legacy_filter, request.conditional_operator,
                                     request.attributes_to_get, kWording));
  if (request.exclusive_start_key) {
    GROWLER_RETURN_IF_ERROR(ValidateItem(*request.exclusive_start_key, kWording));
  }
  GROWLER_ASSIGN_OR_RETURN(std::optional<expression::Expression> key_condition,
                           expression::LowerKeyConditions(request.key_conditions, kWording));
  GROWLER_RETURN_IF_ERROR(expression::Bind(
      context.expressions, request.names, request.values,
      {{"FilterExpression", Grammar::kCondition, request.filter, read.filter},
       {"KeyConditionExpression", Grammar::kCondition, request.key_condition, key_condition},
       {"ProjectionExpression", Grammar::kProjection, request.projection, read.projection}},
      kWording));
  if (!key_condition) {
    return Invalid(
        "Either the KeyConditions or KeyConditionExpression parameter must be specified in the "
        "request.");
  }
  GROWLER_RETURN_IF_ERROR(
      InWording(Wording::kCounted, read.CheckSelect(request.index.has_value())));
  return std::move(*key_condition);
}

}  // namespace

PlanFor<QueryRequest> PlanOperation(const QueryRequest& request, const PlanContext& context) {
  GROWLER_RETURN_IF_ERROR(CheckMembers(request));
  Meter meter(request.return_capacity);
  PageRead read{.select = request.select,
                .limit = request.limit,
                .meter = &meter,
                .table_name = request.table};
  GROWLER_ASSIGN_OR_RETURN(const auto key_condition, PrepareQuery(request, context, read));
  GROWLER_ASSIGN_OR_RETURN(const std::vector<KeyTerm> terms, KeyTermsOf(key_condition));

  GROWLER_ASSIGN_OR_RETURN(const TableRef table, context.FindTable(request.table));
  GROWLER_RETURN_IF_ERROR(read.Open(*table, request.index, request.consistent_read));
  GROWLER_ASSIGN_OR_RETURN(const Selection selection, SelectKeys(terms, read.keyspace));
  GROWLER_RETURN_IF_ERROR(CheckQueryFilter(request, read));
  GROWLER_ASSIGN_OR_RETURN(const auto start, StartOf(request, read, selection));
  const Direction direction =
      request.scan_index_forward ? Direction::kForward : Direction::kBackward;
  GROWLER_ASSIGN_OR_RETURN(Page page, read.Fill(selection.range, start, direction, context));
  page.capacity = meter.TakeOne();
  return Planned<Page>{std::move(page)};
}

}  // namespace growler::engine
