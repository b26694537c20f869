#pragma once

#include <memory>
#include <mutex>

#include "core/model/split_mix.h"
#include "core/model/storage.h"

namespace growler {

struct MemoryNode;

// A copy-on-write tree, so a snapshot, a fork or a restore costs O(1).
class MemoryStorage final : public Storage {
 public:
  // All contents at one moment. Cheap to copy, and independent of the storage that it came from.
  using State = std::shared_ptr<const MemoryNode>;

  MemoryStorage() = default;
  explicit MemoryStorage(State state) : root_(std::move(state)) {}

  [[nodiscard]] State Save() const;
  void Restore(State state);

  Result<std::optional<std::string>> Get(std::string_view key) const override;
  Status Scan(const KeyRange& range, Direction direction, const Visitor& visit) const override;
  [[nodiscard]] std::unique_ptr<StorageReader> Snapshot() const override;
  Status Write(WriteBatch batch) override;

 private:
  void Publish(State root);

  std::mutex write_mutex_;         // Held while the next tree is built.
  mutable std::mutex root_mutex_;  // Held only to copy or swap the root: readers never wait long.
  State root_;
  SplitMix priorities_{0};
};

}  // namespace growler
