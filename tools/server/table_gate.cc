#include "tools/server/table_gate.h"

#include <algorithm>
#include <utility>

namespace growler::server {

void TableGate::WriteItems(std::span<const std::string_view> tables, bool slow, Work work) {
  Write write{engine::Locks::TableStripesOf(tables), std::move(work)};
  {
    const std::lock_guard lock(mutex_);
    if (!TryAdmit(write)) {
      waiting_.push_back(std::move(write));
      return;
    }
  }
  slow ? HandOff(std::move(write)) : Run(write);
}

void TableGate::ChangeTable(std::string_view table, Work work) {
  const std::lock_guard lock(mutex_);
  changes_.push_back({engine::Locks::TableStripesOf({&table, 1}).front(), std::move(work)});
  StartChangeIfFree();
}

bool TableGate::TryAdmit(const Write& write) {
  if (!changes_.empty() && std::ranges::count(write.stripes, changes_.front().stripe) > 0) {
    return false;
  }
  for (const std::size_t stripe : write.stripes) ++writers_[stripe];
  return true;
}

void TableGate::StartChangeIfFree() {
  if (changes_.empty()) return;
  Change& change = changes_.front();
  if (!change.work || writers_[change.stripe] > 0) return;
  hand_off_([this, work = std::exchange(change.work, nullptr)] {
    work();
    FinishChange();
  });
}

void TableGate::Run(const Write& write) {
  write.work();
  const std::lock_guard lock(mutex_);
  for (const std::size_t stripe : write.stripes) --writers_[stripe];
  StartChangeIfFree();
}

void TableGate::HandOff(Write write) {
  hand_off_([this, write = std::move(write)] { Run(write); });
}

void TableGate::FinishChange() {
  const std::lock_guard lock(mutex_);
  changes_.pop_front();
  // They go ahead of the next change, so that a run of changes cannot starve them.
  for (Write& write : std::exchange(waiting_, {})) {
    for (const std::size_t stripe : write.stripes) ++writers_[stripe];
    HandOff(std::move(write));
  }
  StartChangeIfFree();
}

}  // namespace growler::server
