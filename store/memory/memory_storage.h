#pragma once

#include <future>
#include <memory>
#include <mutex>
#include <vector>

#include "core/model/storage.h"
#include "store/memory/memory_tree.h"

namespace growler {

// A copy-on-write tree, so a snapshot, a fork or a restore costs O(1).
class MemoryStorage final : public Storage {
 public:
  // All contents at one moment. Cheap to copy, and independent of the storage that it came from.
  using State = MemoryTree;

  MemoryStorage() = default;
  explicit MemoryStorage(State state) : tree_(std::move(state)) {}

  [[nodiscard]] State Save() const;
  void Restore(State state);

  Result<std::optional<std::string>> Get(std::string_view key) const override;
  Status Scan(const KeyRange& range, Direction direction, const Visitor& visit) const override;
  [[nodiscard]] std::unique_ptr<StorageReader> Snapshot() const override;
  Status Write(WriteBatch batch) override;

 private:
  // Gives the tree that was there.
  State Publish(State tree);
  void FreeSoon(State tree);

  std::mutex write_mutex_;         // Held while the next tree is built.
  mutable std::mutex tree_mutex_;  // Held for one key's work at most: readers never wait long.
  State tree_;
  std::vector<std::future<void>> freeing_;
};

}  // namespace growler
