#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <span>
#include <string_view>
#include <vector>

#include "core/engine/locks.h"

namespace growler::server {

// Starts a request only once the engine's table locks are free for it. Filling an index holds one
// for long, and a request that waited there would take an event loop or a worker out of service.
// Here it waits without a thread. Safe to call from several threads.
class TableGate {
 public:
  using Work = std::function<void()>;

  // `hand_off` must run its argument later, on another thread.
  explicit TableGate(std::function<void(Work)> hand_off) : hand_off_(std::move(hand_off)) {}

  // Runs the work on this thread, unless it is `slow` or has to wait.
  void WriteItems(std::span<const std::string_view> tables, bool slow, Work work);
  // Changes run one at a time, in order, each after the writes to its table that came before.
  void ChangeTable(std::string_view table, Work work);

 private:
  struct Write {
    std::vector<std::size_t> stripes;
    Work work;
  };

  struct Change {
    std::size_t stripe;
    Work work;  // Null once it has started.
  };

  // These need the mutex.
  bool TryAdmit(const Write& write);
  void StartChangeIfFree();

  void Run(const Write& write);
  void HandOff(Write write);
  void FinishChange();

  std::function<void(Work)> hand_off_;
  std::mutex mutex_;
  std::vector<std::size_t> writers_ = std::vector<std::size_t>(engine::Locks::kTableStripes);
  std::deque<Change> changes_;
  std::vector<Write> waiting_;  // For the first of the changes.
};

}  // namespace growler::server
