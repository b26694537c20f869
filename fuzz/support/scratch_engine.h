#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "core/engine/engine.h"
#include "store/memory/memory_storage.h"
#include "store/seeded_env.h"

namespace growler::fuzz {

// An engine on a copy of some contents. The copy is free, whereas creating tables for each input
// would take longer than most inputs do.
struct ScratchEngine {
  explicit ScratchEngine(MemoryStorage::State contents, std::uint64_t seed = 1)
      : env(seed),
        storage(std::move(contents)),
        engine(engine::Engine::Open(storage, env).value()) {}

  SeededEnv env;
  MemoryStorage storage;
  std::unique_ptr<engine::Engine> engine;
};

// What `fill` makes of an empty database.
inline MemoryStorage::State ContentsAfter(void (*fill)(ScratchEngine&)) {
  ScratchEngine scratch({}, /*seed=*/0);
  fill(scratch);
  return scratch.storage.Save();
}

}  // namespace growler::fuzz
