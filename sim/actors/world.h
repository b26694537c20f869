#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "core/engine/engine.h"
#include "growler/result.h"
#include "sim/runtime/virtual_clock.h"
#include "store/memory/memory_files.h"

namespace growler::sim {

enum class Store : std::uint8_t { kMemory, kRocksDb };

struct Backend {
  engine::Engine& engine;
  const StorageReader& storage;  // The engine's.
  MemoryFiles& files;
  VirtualClock& clock;
};

// An engine, files and a clock that many runs start from in turn, each in the same state.
class World {
 public:
  // Fills an empty backend, and does the same every time it is called.
  using SetUp = std::function<Status(Backend)>;

  // A world on RocksDB lives in a temporary directory, which goes when the world does.
  static std::unique_ptr<World> On(Store store, SetUp set_up);

  virtual ~World() = default;

  // A backend as the set-up left it, which lasts until the next call to this world.
  virtual Result<Backend> Reset() = 0;
};

}  // namespace growler::sim
