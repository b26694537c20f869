#pragma once

#include <array>
#include <memory>
#include <string>

#include "core/engine/engine.h"
#include "store/memory/memory_storage.h"
#include "store/os/temporary_directory.h"
#include "store/rocksdb/rocksdb_storage.h"
#include "store/seeded_env.h"
#include "tests/support/differential/trial.h"

namespace growler::differential {

// An engine in memory and one on RocksDB. Each gets every request, and their replies must be the
// same bytes, messages and consumed capacity included.
class BackEndPair final : public Subject {
 public:
  explicit BackEndPair(engine::Options options) : options_(options) {
    sides_[0].storage = std::make_unique<MemoryStorage>();
    sides_[1].storage = OpenRocksDbStorage(directory_.path(), /*sync=*/false).value();
    for (Side& side : sides_) Start(side);
  }

  Result<Response> Call(const Request& request) override {
    Result<Response> in_memory = sides_[0].engine->Call(request);
    const Result<Response> on_disk = sides_[1].engine->Call(request);
    const auto encode = [&request](const Result<Response>& reply) {
      return reply ? wire::EncodeResponse(request, *reply) : wire::EncodeError(reply.error());
    };
    if (encode(in_memory) == encode(on_disk)) return in_memory;
    return Difference("In memory: " + encode(in_memory) + "\nOn RocksDB: " + encode(on_disk));
  }

  Time Now() override { return sides_[0].env.Now(); }

  // Every other time the engines restart first, with whatever work was left to do.
  Status Advance(Duration time) override {
    restarts_ = !restarts_;
    for (Side& side : sides_) {
      if (restarts_) Start(side);
      side.env.Sleep(time);
      GROWLER_RETURN_IF_ERROR(side.engine->Maintain(engine::Engine::Pace::kAtOnce));
    }
    return {};
  }

 private:
  struct Side {
    SeededEnv env{1};
    std::unique_ptr<Storage> storage;
    std::unique_ptr<engine::Engine> engine;
  };

  void Start(Side& side) const {
    side.engine.reset();
    side.engine = engine::Engine::Open(*side.storage, side.env, 0, options_).value();
  }

  engine::Options options_;
  TemporaryDirectory directory_;
  std::array<Side, 2> sides_;
  bool restarts_ = false;
};

}  // namespace growler::differential
