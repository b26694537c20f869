#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "core/engine/storage/changes.h"
#include "core/model/storage.h"

namespace growler::sim {

// A storage with some of its keys put back to earlier values.
class PastView final : public StorageReader {
 public:
  explicit PastView(const StorageReader& present) : present_(&present) {}

  void PutBack(const engine::Mutation& earlier) { past_[earlier.key] = earlier.value; }
  void ShowPresent(const std::string& key) { past_.erase(key); }
  [[nodiscard]] bool is_present() const { return past_.empty(); }

  Result<std::optional<std::string>> Get(std::string_view key) const override;
  Status Scan(const KeyRange& range, Direction direction, const Visitor& visit) const override;

 private:
  const StorageReader* present_;
  std::map<std::string, std::optional<std::string>, std::less<>> past_;
};

}  // namespace growler::sim
