#include "sim/search/shard.h"

#include <algorithm>

#include "core/base/check.h"
#include "core/base/parse_number.h"

namespace growler::sim {

Result<Shard> ParseShard(std::string_view text) {
  constexpr std::uint64_t kMaxShards = 1'000'000;
  const std::size_t slash = std::min(text.find('/'), text.size());
  const std::uint64_t number = ParseNumber<std::uint64_t>(text.substr(0, slash)).value_or(0);
  const std::uint64_t count =
      slash < text.size() ? ParseNumber<std::uint64_t>(text.substr(slash + 1)).value_or(0) : 0;
  if (number > 0 && number <= count && count <= kMaxShards) return Shard{number - 1, count};
  return Fail(ErrorCode::kInvalidArgument, "--shard: '{}' is not I/N with 1 <= I <= N <= {}", text,
              kMaxShards);
}

}  // namespace growler::sim
