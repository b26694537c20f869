#include "sim/actors/world.h"

#include <optional>
#include <string>
#include <system_error>
#include <utility>

#include "core/base/check.h"
#include "store/memory/memory_storage.h"
#include "store/os/temporary_directory.h"
#include "store/rocksdb/rocksdb_storage.h"

namespace growler::sim {
namespace {

// Runs the set-up once, and then returns to a checkpoint.
class MemoryWorld final : public World {
 public:
  explicit MemoryWorld(SetUp set_up) : set_up_(std::move(set_up)) {}

  Result<Backend> Reset() override {
    if (!engine_) {
      GROWLER_ASSIGN_OR_RETURN(engine_, engine::Engine::Open(storage_, clock_));
    }
    const Backend backend{*engine_, storage_, files_, clock_};
    if (start_) {
      GROWLER_RETURN_IF_ERROR(Restore(*start_));
      return backend;
    }
    GROWLER_RETURN_IF_ERROR(Restore(Checkpoint{}));
    GROWLER_RETURN_IF_ERROR(set_up_(backend));
    start_ = Checkpoint{storage_.Save(), files_.Save(), clock_};
    return backend;
  }

 private:
  struct Checkpoint {
    MemoryStorage::State storage;
    MemoryFiles::State files;
    VirtualClock clock;
  };

  Status Restore(const Checkpoint& checkpoint) {
    storage_.Restore(checkpoint.storage);
    files_.Restore(checkpoint.files);
    clock_ = checkpoint.clock;
    return engine_->Reload();
  }

  SetUp set_up_;
  std::optional<Checkpoint> start_;
  MemoryStorage storage_;
  MemoryFiles files_;
  VirtualClock clock_;
  std::unique_ptr<engine::Engine> engine_;
};

// Runs the set-up every time, under a new database id: opening RocksDB costs many runs.
class RocksDbWorld final : public World {
 public:
  explicit RocksDbWorld(SetUp set_up) : set_up_(std::move(set_up)) {}

  Result<Backend> Reset() override {
    engine_.reset();
    if (!storage_ || databases_ == kDatabasesPerDirectory) {
      GROWLER_RETURN_IF_ERROR(MoveToNewDirectory());
    }
    files_.Restore({});
    clock_ = {};
    GROWLER_ASSIGN_OR_RETURN(engine_, engine::Engine::Open(*storage_, clock_, databases_++));
    const Backend backend{*engine_, *storage_, files_, clock_};
    GROWLER_RETURN_IF_ERROR(set_up_(backend));
    return backend;
  }

 private:
  // Keeps memory and disk flat over a long campaign.
  static constexpr std::uint32_t kDatabasesPerDirectory = 2000;

  Status MoveToNewDirectory() {
    storage_.reset();
    databases_ = 0;
    try {
      const std::string& path = directory_.emplace().path();
      GROWLER_ASSIGN_OR_RETURN(storage_, OpenRocksDbStorage(path, /*sync=*/false));
    } catch (const std::system_error& error) {
      return Fail(ErrorCode::kIo, "cannot make a temporary directory (see TMPDIR): {}",
                  error.code().message());
    }
    return {};
  }

  SetUp set_up_;
  std::optional<TemporaryDirectory> directory_;
  std::unique_ptr<Storage> storage_;
  std::uint32_t databases_ = 0;
  MemoryFiles files_;
  VirtualClock clock_;
  std::unique_ptr<engine::Engine> engine_;
};

}  // namespace

std::unique_ptr<World> World::On(Store store, SetUp set_up) {
  if (store == Store::kRocksDb) return std::make_unique<RocksDbWorld>(std::move(set_up));
  return std::make_unique<MemoryWorld>(std::move(set_up));
}

}  // namespace growler::sim
