#pragma once

#include <cstdint>
#include <string>
#include <utility>

#include "store/host_records.h"

namespace growler {

// Shows the stored snapshot under `prefix` as the database that it would be if restored.
class SnapshotView final : public StorageReader {
 public:
  SnapshotView(const StorageReader& storage, std::string prefix, std::uint32_t database_id)
      : storage_(storage), prefix_(std::move(prefix)), shown_(DatabasePrefix(database_id)) {}

  Result<std::optional<std::string>> Get(std::string_view key) const override {
    return storage_.Get(Stored(key));
  }

  Status Scan(const KeyRange& range, Direction direction, const Visitor& visit) const override {
    return storage_.Scan(
        {Stored(range.begin), Stored(range.end)}, direction, [&](auto key, auto value) {
          return visit(std::string(shown_).append(key.substr(prefix_.size())), value);
        });
  }

 private:
  [[nodiscard]] std::string Stored(std::string_view key) const {
    return prefix_ + std::string(key.substr(shown_.size()));
  }

  const StorageReader& storage_;
  std::string prefix_;
  std::string shown_;
};

}  // namespace growler
