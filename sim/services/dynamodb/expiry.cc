#include "sim/services/dynamodb/expiry.h"

#include <algorithm>
#include <vector>

#include "core/base/check.h"

namespace growler::sim {

void ExpireBefore(const Request& request, TrackedEngine& tracked) {
  std::vector<engine::ItemChange> met = tracked.Expired();
  if (met.empty()) return;
  const engine::ReadSet reads = tracked.PlanNow(request).reads;
  std::erase_if(met, [&reads](const engine::ItemChange& change) {
    const auto is_read = [&reads](const std::string& key) { return reads.Covers(key); };
    return !(ReadsLog(reads) && change.table->is_streaming()) &&
           std::ranges::none_of(KeysWrittenBy(change), is_read);
  });
  const bool combines = met.size() <= kMaxExpiriesCombined;
  const std::size_t option =
      tracked.injector().Expiry(combines ? std::size_t{1} << met.size() : met.size() + 2);
  for (std::size_t i = 0; i < met.size(); ++i) {
    if (combines ? (option >> i & 1U) != 0 : option == 1 || option == i + 2)
      GROWLER_CHECK(tracked.Commit({.items = {met[i]}}));
  }
}

}  // namespace growler::sim
