#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "growler/result.h"

namespace growler {

// The keys from `begin` up to but not including `end`, in order of unsigned bytes.
struct KeyRange {
  std::string begin;
  std::string end;

  // All keys that start with `prefix`, which must have a byte other than 0xff.
  static KeyRange WithPrefix(std::string_view prefix);

  [[nodiscard]] bool Contains(std::string_view key) const { return begin <= key && key < end; }
  bool operator==(const KeyRange&) const = default;
};

enum class Direction : std::uint8_t { kForward, kBackward };

// Ordered bytes. Safe to call from several threads.
class StorageReader {
 public:
  // Returns whether to go on. Its arguments last only for the call.
  using Visitor = std::function<bool(std::string_view key, std::string_view value)>;

  virtual ~StorageReader() = default;

  virtual Result<std::optional<std::string>> Get(std::string_view key) const = 0;
  // Shows the range as of one moment. The visitor may call this storage, also to write.
  virtual Status Scan(const KeyRange& range, Direction direction, const Visitor& visit) const = 0;
};

// Writes that take effect in order, all or none.
class WriteBatch {
 public:
  enum class Kind : std::uint8_t { kPut, kDelete, kDeleteRange };

  struct Write {
    Kind kind;
    std::string key;
    std::string operand;  // The value to put, or the end of the range to delete.
  };

  void Put(std::string key, std::string value) {
    writes_.push_back({Kind::kPut, std::move(key), std::move(value)});
  }
  void Delete(std::string key) { writes_.push_back({Kind::kDelete, std::move(key), {}}); }
  // No other thread may write in the range while the batch is written.
  void DeleteRange(KeyRange range) {
    if (range.begin >= range.end) return;
    writes_.push_back({Kind::kDeleteRange, std::move(range.begin), std::move(range.end)});
  }

  // Once written, this batch and all before it survive a loss of power, whatever the storage's
  // setting. No reader sees it before then.
  void RequireSync() { requires_sync_ = true; }

  [[nodiscard]] bool requires_sync() const { return requires_sync_; }
  [[nodiscard]] bool empty() const { return writes_.empty(); }
  [[nodiscard]] std::vector<Write> Take() && { return std::move(writes_); }

 private:
  std::vector<Write> writes_;
  bool requires_sync_ = false;
};

// What the engine stands on. Read directly, it shows the latest write.
class Storage : public StorageReader {
 public:
  // The contents as of now, untouched by later writes. Must not outlive the storage.
  [[nodiscard]] virtual std::unique_ptr<StorageReader> Snapshot() const = 0;
  virtual Status Write(WriteBatch batch) = 0;
};

}  // namespace growler
