// An exact search: it scores every entry under the index's HASH value, and keeps the best.

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/base/check.h"
#include "core/engine/planning/constraints.h"
#include "core/engine/planning/operations.h"
#include "core/engine/storage/key_layout.h"
#include "core/engine/storage/vectors.h"
#include "core/expression/bind.h"
#include "core/expression/document.h"
#include "core/model/item_rules.h"
#include "core/model/limits.h"

namespace growler::engine {
namespace {

constexpr std::int64_t kMaxTopK = 100;

float ScoreOf(DistanceFunction distance, const std::vector<float>& left,
              const std::vector<float>& right) {
  GROWLER_CHECK(left.size() == right.size());
  double dot = 0;
  double left_square = 0;
  double right_square = 0;
  double gap_square = 0;
  for (std::size_t i = 0; i < left.size(); ++i) {
    const double a = left[i];
    const double b = right[i];
    dot += a * b;
    left_square += a * a;
    right_square += b * b;
    gap_square += (a - b) * (a - b);
  }
  double score = distance == DistanceFunction::kDotProduct ? dot : std::sqrt(gap_square);
  if (distance == DistanceFunction::kCosine) {
    // A vector of zeros has no direction, and counts as unrelated to every other.
    const double lengths = std::sqrt(left_square * right_square);
    score = lengths == 0 ? 1 : std::clamp(1 - (dot / lengths), 0.0, 2.0);
  }
  constexpr double kLargest = std::numeric_limits<float>::max();  // JSON has no infinity.
  return static_cast<float>(std::clamp(score, -kLargest, kLargest));
}

// Collects the values that a search condition demands, by attribute.
Status CollectEqualities(const expression::Expression& condition, const expression::Node& node,
                         Item& wanted) {
  using expression::Op;
  if (node.op == Op::kAnd) {
    for (const auto& operand : node.operands)
      GROWLER_RETURN_IF_ERROR(CollectEqualities(condition, operand, wanted));
    return {};
  }
  if (node.op != Op::kEqual) {
    const bool compares = node.op > Op::kEqual && node.op <= Op::kGreaterOrEqual;
    return Invalid(
        "Invalid SearchConditionExpression: Invalid {} used in SearchConditionExpression",
        compares ? "comparator" : "operator");
  }
  const std::size_t side = node.operands[0].op == Op::kPath ? 0 : 1;
  const Value* value = condition.ValueOf(node.operands[1 - side]);
  if (value == nullptr || node.operands[side].op != Op::kPath ||
      condition.PathOf(node.operands[side]).size() > 1) {
    return Invalid(
        "Invalid SearchConditionExpression: Each condition must compare a top-level attribute with "
        "a value");
  }
  const std::string name(condition.PathOf(node.operands[side]).front().name);
  if (wanted.Find(name) != nullptr) {
    return Invalid("SearchConditionExpression must only contain one condition per attribute");
  }
  wanted.Set(name, *value);
  return {};
}

Status CheckWanted(const Item& wanted, const Index& index, const VectorSpace& space) {
  for (const auto& [name, value] : wanted) {
    const auto element = std::ranges::find(space.search_schema, name, &KeyAttribute::name);
    if (element == space.search_schema.end()) {
      return Invalid(
          "SearchConditionExpression must not contain any attributes that is not in SearchSchema. "
          "Invalid attribute: {}",
          name);
    }
    if (element->type != value.type())
      return InvalidParameter("Condition parameter type does not match schema type");
  }
  for (const auto& [name, type] : index.key.attributes) {
    if (wanted.empty())
      return Invalid("SearchConditionExpression must be provided when SearchSchema has a HASH key");
    if (wanted.Find(name) == nullptr)
      return Invalid("SearchConditionExpression must have a condition on the HASH key: {}", name);
  }
  return {};
}

class VectorSearch {
 public:
  Status Prepare(const SearchVectorsRequest& request, const PlanContext& context) {
    GROWLER_RETURN_IF_ERROR(CheckTableName(request.table));
    GROWLER_RETURN_IF_ERROR(
        Constraints()
            .Name(request.index, "indexName")
            .Count(request.search_vector.size(), "searchVector", 1, kMaxDimensions)
            .Number(request.top_k, "topK", 1)
            .Known(request.return_capacity, "returnConsumedCapacity")
            .Check());
    if (request.top_k > kMaxTopK) {
      return Invalid(
          "Provided TopK value '{}' is out of valid range. The value must be between 1 and {} "
          "inclusive",
          request.top_k, kMaxTopK);
    }
    std::optional<std::vector<float>> floats = FloatsIn(request.search_vector);
    if (!floats) {
      return Invalid(
          "Search vector contains invalid values. All values in the search vector must be a 32-bit "
          "floating-point number attribute");
    }
    target_ = std::move(*floats);
    top_k_ = static_cast<std::size_t>(request.top_k);
    std::optional<expression::Expression> condition;
    GROWLER_RETURN_IF_ERROR(
        expression::Bind(context.expressions, request.names, request.values,
                         {{"SearchConditionExpression", expression::Grammar::kCondition,
                           request.condition, condition},
                          {"ProjectionExpression", expression::Grammar::kProjection,
                           request.projection, projection_}}));
    return condition ? CollectEqualities(*condition, condition->root(), wanted_) : Status();
  }

  Status Run(const Table& table, const Index& index, const VectorSpace& space,
             const PlanContext& context) {
    if (target_.size() != space.dimensions) {
      return Invalid("Input search vector dimension {} does not match vector index dimension {}",
                     target_.size(), space.dimensions);
    }
    GROWLER_RETURN_IF_ERROR(CheckWanted(wanted_, index, space));
    const KeyRange range = KeyRange::WithPrefix(Keyspace{&table, &index}.PartitionPrefix(wanted_));
    return ScanItems(context.storage, range, Direction::kForward,
                     [&](Item entry) { return Consider(std::move(entry), space); });
  }

  // The vector is returned only to a projection that names it.
  std::vector<SearchResult> Finish(const VectorSpace& space) {
    for (SearchResult& result : best_) {
      if (!projection_) {
        result.item.Erase(space.attribute);
        continue;
      }
      result.item.Set(space.attribute, ListOf(Unpack(*result.item.Find<Binary>(space.attribute))));
      result.item = expression::Projector(projection_->paths).Project(result.item);
    }
    return std::move(best_);
  }

  [[nodiscard]] std::size_t bytes_read() const { return bytes_read_; }

 private:
  Result<bool> Consider(Item entry, const VectorSpace& space) {
    bytes_read_ += SizeOf(entry);
    for (const auto& [name, value] : wanted_) {
      if (const Value* held = entry.Find(name); held == nullptr || *held != value) return true;
    }
    const auto* packed = entry.Find<Binary>(space.attribute);
    if (packed == nullptr || packed->bytes.size() != target_.size() * sizeof(float)) {
      return Fail(ErrorCode::kCorruption, "A stored vector is damaged");
    }
    const double score = ScoreOf(space.distance, target_, Unpack(*packed));
    const double sign = space.distance == DistanceFunction::kDotProduct ? -1 : 1;
    const auto place = std::ranges::upper_bound(
        best_, sign * score, {},
        [sign](const SearchResult& result) { return sign * result.score; });
    GROWLER_CHECK(best_.size() <= top_k_);
    best_.insert(place, {std::move(entry), score});
    if (best_.size() > top_k_) best_.pop_back();
    return true;
  }

  std::vector<float> target_;
  std::size_t top_k_ = 0;
  Item wanted_;
  std::optional<expression::Expression> projection_;
  std::vector<SearchResult> best_;  // The nearest first.
  std::size_t bytes_read_ = 0;
};

}  // namespace

PlanFor<SearchVectorsRequest> PlanOperation(const SearchVectorsRequest& request,
                                            const PlanContext& context) {
  VectorSearch search;
  GROWLER_RETURN_IF_ERROR(search.Prepare(request, context));
  GROWLER_ASSIGN_OR_RETURN(const TableRef table, context.FindTable(request.table));
  const Index* index = table->FindVectorIndex(request.index);
  if (index == nullptr || !index->vectors)
    return Invalid("The table does not have the specified index: {}", request.index);
  if (index->backfill) return Invalid("Cannot search backfilling vector index: {}", request.index);
  GROWLER_RETURN_IF_ERROR(search.Run(*table, *index, *index->vectors, context));
  SearchVectorsResponse response{search.Finish(*index->vectors)};
  if (request.return_capacity.is_set() && request.return_capacity != ReturnCapacity::kNone) {
    response.capacity = {.search_bytes = static_cast<double>(std::max(search.bytes_read(), kKiB))};
  }
  return Planned<SearchVectorsResponse>{std::move(response)};
}

}  // namespace growler::engine
