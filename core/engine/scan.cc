#include <limits>

#include "core/engine/constraints.h"
#include "core/engine/operations.h"
#include "core/engine/page_read.h"
#include "core/expression/bind.h"
#include "core/model/check.h"
#include "core/model/ordered_bytes.h"

namespace growler::engine {
namespace {

using expression::Grammar;

constexpr std::int64_t kMaxSegments = 1'000'000;

Status CheckFields(const ScanRequest& request) {
  GROWLER_RETURN_IF_ERROR(CheckTableName(request.table));
  Constraints constraints;
  if (request.index) constraints.Name(*request.index, "indexName");
  return constraints.Known(request.select, "select")
      .Known(request.return_capacity, "returnConsumedCapacity")
      .Number(request.total_segments, "totalSegments", 1, kMaxSegments)
      .Number(request.segment, "segment", 0, kMaxSegments - 1)
      .Number(request.limit, "limit", 1)
      .Check();
}

Status CheckSegment(std::optional<std::int64_t> segment, std::optional<std::int64_t> total) {
  if (segment && !total) {
    return Invalid(
        "The TotalSegments parameter is required but was not present in the request when Segment "
        "parameter is present");
  }
  if (total && !segment) {
    return Invalid(
        "The Segment parameter is required but was not present in the request when parameter "
        "TotalSegments is present");
  }
  if (segment && total && *segment >= *total) {
    return Invalid(
        "The Segment parameter is zero-based and must be less than parameter TotalSegments: "
        "Segment: {} is not less than TotalSegments: {}",
        *segment, *total);
  }
  return {};
}

// Segments are equal slices of the partition key's hash.
KeyRange RangeOf(const Keyspace& keyspace, std::int64_t segment, std::int64_t total) {
  const std::uint64_t width =
      std::numeric_limits<std::uint64_t>::max() / static_cast<std::uint64_t>(total);
  const auto begin_of = [&](std::int64_t number) {
    std::string key = keyspace.Prefix();
    AppendBigEndian(key, width * static_cast<std::uint64_t>(number));
    return key;
  };
  return {begin_of(segment), segment + 1 < total ? begin_of(segment + 1)
                                                 : KeyRange::WithPrefix(keyspace.Prefix()).end};
}

}  // namespace

PlanFor<ScanRequest> PlanOperation(const ScanRequest& request, const View& view) {
  GROWLER_RETURN_IF_ERROR(CheckFields(request));
  GROWLER_RETURN_IF_ERROR(CheckSegment(request.segment, request.total_segments));
  PageRead read{request.select, request.limit};
  GROWLER_RETURN_IF_ERROR(expression::Bind(
      view.expressions, request.names, request.values,
      {{"FilterExpression", Grammar::kCondition, request.filter, read.filter},
       {"ProjectionExpression", Grammar::kProjection, request.projection, read.projection}}));
  GROWLER_RETURN_IF_ERROR(read.CheckSelect(request.index.has_value()));

  GROWLER_ASSIGN_OR_RETURN(const TableRef table, view.FindTable(request.table));
  GROWLER_RETURN_IF_ERROR(read.Open(*table, request.index, request.consistent_read));
  const std::int64_t segment = request.segment.value_or(0);
  const std::int64_t total = request.total_segments.value_or(1);
  const KeyRange range = RangeOf(read.keyspace, segment, total);
  std::optional<std::string> start;
  if (request.exclusive_start_key) {
    GROWLER_ASSIGN_OR_RETURN(start, read.LocateStart(*request.exclusive_start_key));
    if (!range.Contains(*start)) {
      return Invalid(
          "The provided starting key is invalid: Invalid ExclusiveStartKey. Please use "
          "ExclusiveStartKey with correct Segment. TotalSegments: {} Segment: {}",
          total, segment);
    }
  }
  GROWLER_ASSIGN_OR_RETURN(Page page, read.Fill(range, start, Direction::kForward, view));
  return Planned<Page>{std::move(page)};
}

}  // namespace growler::engine
