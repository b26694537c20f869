#include "core/engine/statements/statement_ranges.h"

#include <algorithm>
#include <utility>

#include "core/base/check.h"
#include "core/engine/items/key_ranges.h"
#include "core/engine/statements/statement_steps.h"
#include "core/engine/storage/key_rules.h"
#include "core/expression/condition.h"

namespace growler::engine {
namespace {

using partiql::Branch;

constexpr std::size_t kMaxRanges = 50;
// A new on-demand table has as many partitions, and a scan pays for each one that it comes to.
constexpr std::int64_t kOnDemandPartitions = 4;

struct Ordering {
  bool given = false;
  bool by_partition = false;
  bool partitions_descend = false;
  bool items_descend = false;
};

Result<Ordering> OrderingOf(const partiql::Lowered& select, const std::vector<Branch>& branches,
                            partiql::KeyNames keys) {
  if (select.order.empty()) return Ordering();
  if (!select.where) {
    return Invalid("Must have WHERE clause in the statement when using ORDER BY clause.");
  }
  if (std::ranges::count(branches, nullptr, &Branch::partition) > 0) {
    return Invalid(
        "Must have at least one non-optional hash key condition in WHERE clause when using ORDER "
        "BY clause.");
  }
  // Unless the clause names the sort key, DynamoDB reads each partition backwards.
  Ordering ordering{.given = true, .items_descend = true};
  for (const auto& [path, descending] : select.order) {
    const std::string_view name = path.front().name;
    if (path.size() > 1 || !keys.Has(name)) {
      return Invalid("Attribute {} in ORDER BY clause must be part of the primary key", name);
    }
    ordering.by_partition |= name == keys.partition;
    (name == keys.partition ? ordering.partitions_descend : ordering.items_descend) = descending;
  }
  return ordering;
}

// DynamoDB stops looking at the first alternative that needs a scan.
Status CheckBranchTypes(const std::vector<Branch>& branches, const KeySchema& key) {
  for (const Branch& branch : branches) {
    if (branch.needs_scan()) break;
    if (branch.sort)
      GROWLER_RETURN_IF_ERROR(CheckKeyType(key.attributes.back(), *branch.sort.first));
    GROWLER_RETURN_IF_ERROR(CheckKeyType(key.attributes.front(), *branch.partition));
  }
  return {};
}

// A scan has no order. So under ORDER BY, the partitions that it would find items in are read
// whole.
std::vector<Branch> WholePartitions(const std::vector<Branch>& branches, const KeySchema& key) {
  std::vector<Branch> whole;
  for (const Branch& branch : branches) {
    const auto is_same = [&branch](const Branch& other) {
      return partiql::SameKey(*other.partition, *branch.partition);
    };
    if (branch.partition->type() == key.attributes.front().type &&
        std::ranges::none_of(whole, is_same)) {
      whole.push_back({branch.partition});
    }
  }
  return whole;
}

struct BranchRange {
  const Value* partition;
  KeyRange range;
};

BranchRange RangeOfBranch(const Branch& branch, const Keyspace& keyspace) {
  GROWLER_CHECK(branch.partition != nullptr);
  const std::string prefix =
      keyspace.PartitionPrefix({{keyspace.key().attributes.front().name, *branch.partition}});
  const partiql::KeyTest& sort = branch.sort;
  return {branch.partition, sort
                                ? Narrow(prefix, {sort.attribute, sort.op, {sort.first, sort.last}})
                                : KeyRange::WithPrefix(prefix)};
}

Status CheckBranchSizes(const Branch& branch, const KeySchema& key) {
  const partiql::KeyNames names = NamesOf(key);
  GROWLER_RETURN_IF_ERROR(CheckKeyValues(key, {{std::string(names.partition), *branch.partition}}));
  for (const Value* bound : {branch.sort.first, branch.sort.last}) {
    if (bound != nullptr)
      GROWLER_RETURN_IF_ERROR(CheckKeyValues(key, {{std::string(names.sort), *bound}}));
  }
  return {};
}

Result<SelectRanges> KeyedRanges(const std::vector<Branch>& branches, const Keyspace& keyspace,
                                 const Ordering& ordering, bool complete) {
  std::vector<BranchRange> reads;
  for (const Branch& branch : branches) {
    if (ordering.given && !ordering.by_partition &&
        *branch.partition != *branches.front().partition) {
      return Invalid(
          "Must have hash key in ORDER BY clause when more than one hash key condition specified "
          "in WHERE clause.");
    }
    GROWLER_RETURN_IF_ERROR(CheckBranchSizes(branch, keyspace.key()));
    reads.push_back(RangeOfBranch(branch, keyspace));
  }
  std::ranges::sort(reads, [&ordering](const BranchRange& one, const BranchRange& two) {
    const std::partial_ordering order = expression::Compare(*one.partition, *two.partition);
    if (order != 0) return ordering.partitions_descend ? order > 0 : order < 0;
    return ordering.items_descend ? two.range.begin < one.range.begin
                                  : one.range.begin < two.range.begin;
  });
  const auto overlap = [](const BranchRange& one, const BranchRange& two) {
    return one.range.begin < two.range.end && two.range.begin < one.range.end;
  };
  if (std::ranges::adjacent_find(reads, overlap) != reads.end()) {
    return Invalid("Overlapping conditions with range keys are not supported in where clause");
  }
  if (reads.size() > kMaxRanges || !complete) {
    return Invalid("Too many decomposed read operations for a given query.");
  }
  for (const Branch& branch : branches) {
    if (branch.key_in_filter.empty()) continue;
    return Invalid(
        "Filter Expression can only contain non-primary key attributes: Primary key attribute: {}",
        branch.key_in_filter);
  }

  SelectRanges selected{.direction =
                            ordering.items_descend ? Direction::kBackward : Direction::kForward};
  for (BranchRange& read : reads) selected.ranges.push_back(std::move(read.range));
  return selected;
}

SelectRanges ScanRanges(const Keyspace& keyspace) {
  const bool on_demand = keyspace.table->billing_mode == BillingMode::kPayPerRequest;
  const std::int64_t count = on_demand ? kOnDemandPartitions : 1;
  SelectRanges selected;
  for (std::int64_t i = 0; i < count; ++i) selected.ranges.push_back(SegmentOf(keyspace, i, count));
  return selected;
}

}  // namespace

Result<SelectRanges> RangesOf(const partiql::Lowered& select, const Keyspace& keyspace) {
  const KeySchema& key = keyspace.key();
  std::vector<Branch> branches(1);
  if (select.where) {
    GROWLER_RETURN_IF_ERROR(CheckNoPathIntoKey(*select.where, key));
    branches = BranchesOf(*select.where, NamesOf(key));
  }
  GROWLER_ASSIGN_OR_RETURN(const Ordering ordering, OrderingOf(select, branches, NamesOf(key)));
  GROWLER_RETURN_IF_ERROR(CheckBranchTypes(branches, key));
  const bool complete = branches.size() < partiql::kMaxProduct;
  if (std::ranges::any_of(branches, &Branch::needs_scan)) {
    if (!ordering.given) return ScanRanges(keyspace);
    branches = WholePartitions(branches, key);
  }
  return KeyedRanges(branches, keyspace, ordering, complete);
}

bool PinsPartitions(const expression::Expression& where, const KeySchema& key) {
  const std::string_view name = key.attributes.front().name;
  return std::ranges::any_of(partiql::ConjunctsOf(where.root()), [&](const expression::Node* node) {
    const expression::Node& first = node->operands.front();
    if (node->op == expression::Op::kIn) {
      return first.op == expression::Op::kPath && where.PathOf(first).front().name == name;
    }
    const partiql::KeyTest test = KeyTestOf(where, *node, partiql::KeyNames{name});
    return test && test.op == expression::Op::kEqual;
  });
}

}  // namespace growler::engine
