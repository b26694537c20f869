#include "sim/services/dynamodb/past_view.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/base/check.h"

namespace growler::sim {

Result<std::optional<std::string>> PastView::Get(std::string_view key) const {
  const auto found = past_.find(key);
  if (found == past_.end()) return present_->Get(key);
  return found->second;
}

Status PastView::Scan(const KeyRange& range, Direction direction, const Visitor& visit) const {
  const bool forward = direction == Direction::kForward;
  // The next one to be shown is at the back.
  std::vector<std::pair<std::string_view, std::string_view>> pending;
  for (const auto& [key, value] : past_) {
    if (value && range.Contains(key)) pending.emplace_back(key, *value);
  }
  if (forward) std::ranges::reverse(pending);

  bool go_on = true;
  const auto show_pending = [&](std::optional<std::string_view> until) {
    for (; go_on && !pending.empty(); pending.pop_back()) {
      const auto [key, value] = pending.back();
      if (until && (forward ? key > *until : key < *until)) break;
      go_on = visit(key, value);
    }
  };
  GROWLER_RETURN_IF_ERROR(
      present_->Scan(range, direction, [&](std::string_view key, std::string_view value) {
        GROWLER_CHECK(go_on && range.Contains(key));
        show_pending(key);
        if (go_on && !past_.contains(key)) go_on = visit(key, value);
        return go_on;
      }));
  show_pending(std::nullopt);
  return {};
}

}  // namespace growler::sim
