// DynamoDB's limits on data and requests.
#pragma once

#include <cstddef>

#include "core/base/units.h"

namespace growler {

inline constexpr std::size_t kMaxItemBytes = 400 * kKiB;
inline constexpr std::size_t kMaxPartitionKeyBytes = 2048;
inline constexpr std::size_t kMaxSortKeyBytes = 1024;
inline constexpr std::size_t kMaxAttributeNameBytes = 65'535;
// An item's own attributes are at level 1.
inline constexpr int kMaxNesting = 32;

inline constexpr std::size_t kMaxExpressionBytes = 4 * kKiB;
inline constexpr std::size_t kMaxPlaceholderBytes = 255;
inline constexpr std::size_t kMaxSubstitutionBytes = 2 * kMiB;
inline constexpr int kMaxOperators = 300;
inline constexpr std::size_t kMaxInOperands = 100;

inline constexpr std::size_t kMaxPageBytes = kMiB;
inline constexpr std::size_t kMaxBatchWrites = 25;
inline constexpr std::size_t kMaxBatchGets = 100;
inline constexpr std::size_t kMaxBatchGetBytes = 16 * kMiB;
inline constexpr std::size_t kMaxTransactionActions = 100;
inline constexpr std::size_t kMaxTransactionBytes = 4 * kMiB;
inline constexpr std::size_t kMaxRequestBytes = 16 * kMiB;

}  // namespace growler
