#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/engine/engine.h"
#include "sim/runtime/fault_injector.h"
#include "sim/services/dynamodb/past_view.h"

namespace growler::sim {

// The recent writes that one read may miss, in groups that lag independently of each other.
class Lag {
 public:
  // Adds the latest write of a group. `matters` says whether the read could tell that it is
  // missing.
  void Add(const std::string& group, std::vector<engine::Mutation> undo, bool matters);

  [[nodiscard]] bool empty() const { return groups_.empty(); }

  // Undoes the last few writes of each group: perhaps none, or with `must_lag` at least one in all.
  [[nodiscard]] PastView Choose(const StorageReader& present, FaultInjector& injector,
                                bool must_lag) const;

 private:
  struct Group {
    std::vector<engine::Mutation> undo;  // Oldest first.
    std::vector<std::size_t> cuts;       // Where in `undo` each write that matters begins.
  };

  std::map<std::string, Group> groups_;
};

// The latest writes, from which a read can be shown the past.
class History {
 public:
  // What lags as one.
  enum class Unit : std::uint8_t {
    kItem,
    kPartition,   // A replica follows its partition's log, local indexes included.
    kIndexEntry,  // Of a global index. So the two halves of a change of key lag apart.
  };

  struct Reader {
    const engine::ReadSet& reads;
    Unit unit;
    std::function<bool(const std::string& table)> may_lag;
    std::string index;      // The one that it reads, if any.
    std::size_t since = 0;  // It sees at least the writes before this position.
  };

  void Add(engine::ItemChange change, Time now);
  // Forgets the writes before that time, and all but the latest `kept`.
  void Forget(Time time, std::size_t kept);
  // The position that the next write will have.
  [[nodiscard]] std::size_t end() const { return forgotten_ + writes_.size(); }

  [[nodiscard]] Lag LagOf(const Reader& reader) const;

 private:
  struct Write {
    engine::ItemChange undo;  // With before and after swapped.
    Time at;
  };

  std::deque<Write> writes_;
  std::size_t forgotten_ = 0;
};

// What the stored keys of the change's partition start with. The change must do something.
std::string PartitionOf(const engine::ItemChange& change);

// The stored keys that the change writes: its item's, and those of its index entries.
std::vector<std::string> KeysWrittenBy(const engine::ItemChange& change);

}  // namespace growler::sim
