#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>

namespace growler {

// These grow as DynamoDB's do, so give every switch over them a default.
enum class ReturnValues : std::uint8_t { kNone, kAllOld, kUpdatedOld, kAllNew, kUpdatedNew };
enum class ReturnOnFailure : std::uint8_t { kNone, kAllOld };
enum class ReturnCapacity : std::uint8_t { kNone, kTotal, kIndexes };
enum class ReturnMetrics : std::uint8_t { kNone, kSize };
enum class Select : std::uint8_t {
  kAllAttributes,
  kAllProjectedAttributes,
  kSpecificAttributes,
  kCount,
};
enum class KeyType : std::uint8_t { kHash, kRange };
enum class ScalarType : std::uint8_t { kString, kNumber, kBinary };
enum class ProjectionType : std::uint8_t { kAll, kKeysOnly, kInclude };
enum class BillingMode : std::uint8_t { kProvisioned, kPayPerRequest };
enum class TableStatus : std::uint8_t { kCreating, kUpdating, kDeleting, kActive };
enum class FeatureStatus : std::uint8_t { kEnabling, kEnabled, kDisabling, kDisabled };
enum class StreamViewType : std::uint8_t { kKeysOnly, kNewImage, kOldImage, kNewAndOldImages };
enum class TableClass : std::uint8_t { kStandard, kInfrequentAccess };
enum class EncryptionType : std::uint8_t { kAes256, kKms };
enum class DistanceFunction : std::uint8_t { kCosine, kDotProduct, kEuclidean };
enum class SearchRole : std::uint8_t { kHash, kInlineFilter };
enum class IteratorType : std::uint8_t {
  kTrimHorizon,
  kLatest,
  kAtSequenceNumber,
  kAfterSequenceNumber,
  kAtTimestamp,
};
enum class ShardFilterType : std::uint8_t { kChildShards };
enum class EventName : std::uint8_t { kInsert, kModify, kRemove };
enum class BackupStatus : std::uint8_t { kCreating, kAvailable, kDeleted };
enum class BackupType : std::uint8_t { kUser, kSystem, kAwsBackup, kAll };
enum class ComparisonOperator : std::uint8_t {
  kEqual,
  kNotEqual,
  kLess,
  kLessOrEqual,
  kGreater,
  kGreaterOrEqual,
  kBetween,
  kIn,
  kNull,
  kNotNull,
  kContains,
  kNotContains,
  kBeginsWith,
};
enum class ConditionalOperator : std::uint8_t { kAnd, kOr };
enum class AttributeAction : std::uint8_t { kPut, kAdd, kDelete };

// A field that takes an enumerator: assign one, and compare with one. The field can also be unset,
// or hold a word from the wire that has no enumerator, which validation then reports by name.
template <typename E>
class Enum {
 public:
  Enum() = default;
  Enum(E value) : state_(value) {}
  // A word off the wire that is none of E's, so that it is refused in DynamoDB's order of errors.
  static Enum Unrecognized(std::string word) {
    Enum result;
    result.state_ = std::move(word);
    return result;
  }

  [[nodiscard]] bool is_set() const { return state_.index() != 0; }
  [[nodiscard]] std::optional<E> value() const {
    const E* value = std::get_if<E>(&state_);
    return value == nullptr ? std::nullopt : std::optional<E>(*value);
  }
  [[nodiscard]] const std::string* unrecognized() const {
    return std::get_if<std::string>(&state_);
  }

  bool operator==(const Enum&) const = default;
  bool operator==(E other) const { return value() == other; }

 private:
  std::variant<std::monostate, E, std::string> state_;
};

}  // namespace growler
