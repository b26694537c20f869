#include "store/memory/memory_storage.h"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <system_error>
#include <utility>
#include <vector>

#include "core/base/check.h"

namespace growler {
namespace {

// A lower tree has under 65,536 entries, which take a few milliseconds to free.
constexpr std::size_t kTallTree = 5;

Failure SpillFailure(const std::system_error& error) {
  return FailWith(ErrorCode::kIo, error.what());
}

void ApplyTo(MemoryTree& tree, const WriteBatch::Write& write) {
  if (write.kind == WriteBatch::Kind::kPut) {
    tree.Put(write.key, write.operand);
  } else if (write.kind == WriteBatch::Kind::kDelete) {
    tree.Erase(write.key);
  } else {
    GROWLER_CHECK(write.key < write.operand);
    tree.EraseRange(write.key, write.operand);
  }
}

}  // namespace

MemoryStorage::State MemoryStorage::Save() const {
  const std::lock_guard lock(tree_mutex_);
  return tree_;
}

void MemoryStorage::Restore(State state) {
  const std::lock_guard lock(write_mutex_);
  FreeSoon(Publish(std::move(state)));
}

Result<std::optional<std::string>> MemoryStorage::Get(std::string_view key) const try {
  const std::lock_guard lock(tree_mutex_);
  return tree_.Find(key);
} catch (const std::system_error& error) {
  return SpillFailure(error);
}

Status MemoryStorage::Scan(const KeyRange& range, Direction direction, const Visitor& visit) const
    try {
  Save().Walk(range, direction, visit);
  return {};
} catch (const std::system_error& error) {
  return SpillFailure(error);
}

std::unique_ptr<StorageReader> MemoryStorage::Snapshot() const {
  return std::make_unique<MemoryStorage>(Save());
}

Status MemoryStorage::Write(WriteBatch batch) try {
  std::vector<WriteBatch::Write> writes = std::move(batch).Take();
  const bool drops_range =
      std::ranges::count(writes, WriteBatch::Kind::kDeleteRange, &WriteBatch::Write::kind) > 0;
  const std::lock_guard lock(write_mutex_);
  if (writes.size() == 1 && !drops_range) {
    const std::lock_guard readers_wait(tree_mutex_);
    ApplyTo(tree_, writes.front());
    return {};
  }
  // On a copy, so that running out of memory halfway leaves nothing of the batch.
  State next = Save();
  // Each is freed as it goes in, or a large batch would be in memory twice.
  for (WriteBatch::Write& write : writes) ApplyTo(next, WriteBatch::Write(std::move(write)));
  State old = Publish(std::move(next));
  if (drops_range) FreeSoon(std::move(old));
  return {};
} catch (const std::system_error& error) {
  return SpillFailure(error);
}

MemoryStorage::State MemoryStorage::Publish(State tree) {
  const std::lock_guard lock(tree_mutex_);
  return std::exchange(tree_, std::move(tree));
}

// Freeing a million items takes a while, and whoever drops a table keeps all others waiting.
void MemoryStorage::FreeSoon(State tree) {
  if (tree.height() < kTallTree) return;
  // Destroying a future whose thread still runs would wait for it.
  std::erase_if(freeing_, [](const std::future<void>& earlier) {
    return earlier.wait_for(std::chrono::seconds(0)) != std::future_status::timeout;
  });
  freeing_.push_back(std::async(std::launch::async | std::launch::deferred,
                                [tree = std::move(tree)]() mutable { tree = {}; }));
}

}  // namespace growler
