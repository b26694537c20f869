#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "growler/result.h"
#include "sim/simulation.h"

namespace growler::sim {

enum class Store : std::uint8_t { kMemory, kRocksDb };

// An engine, files and a clock that many runs start from in turn, each in the same state.
class World {
 public:
  // Fills an empty backend, and does the same every time it is called.
  using SetUp = std::function<Status(Backend)>;

  // A world on RocksDB lives in a temporary directory, which goes when the world does.
  static std::unique_ptr<World> On(Store store);

  virtual ~World() = default;

  // Later runs start from the state that `set_up` leaves.
  virtual void StartFrom(SetUp set_up) = 0;
  // A backend in that state, which lasts until the next call to this world.
  virtual Result<Backend> Reset() = 0;
};

}  // namespace growler::sim
