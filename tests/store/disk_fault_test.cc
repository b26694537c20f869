// RocksDB storage on a disk that loses power, fills up, fails and damages files.

#include <atomic>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "store/data_check.h"
#include "store/os/temporary_directory.h"
#include "store/rocksdb/rocksdb_storage.h"
#include "tests/support/eventually.h"
#include "tests/support/faulty_disk.h"
#include "tests/support/results.h"

namespace growler {
namespace {

namespace fs = std::filesystem;
using DiskAction = FaultyDisk::Action;
using rocksdb::IOStatus;
using Contents = std::map<std::string, std::string>;

// Step N writes two keys and deletes a range, so that half of one, or a gap, shows.
std::string ValueOfStep(int step) {
  return std::to_string(step) +
         std::string(step % 5 == 4 ? 1500 : 40, static_cast<char>('a' + step % 26));
}

WriteBatch BatchOfStep(int step) {
  WriteBatch batch;
  batch.DeleteRange(KeyRange::WithPrefix("last"));
  batch.Put("last" + std::to_string(step), "");
  batch.Put("step" + std::to_string(step), ValueOfStep(step));
  return batch;
}

Contents ContentsAfter(int steps) {
  Contents contents;
  for (int step = 1; step <= steps; ++step)
    contents["step" + std::to_string(step)] = ValueOfStep(step);
  if (steps > 0) contents["last" + std::to_string(steps)] = "";
  return contents;
}

Result<Contents> ContentsOf(const StorageReader& storage) {
  Contents contents;
  const Status read = storage.Scan({"", "\xff"}, Direction::kForward, [&](auto key, auto value) {
    return contents.emplace(key, value).second;
  });
  if (!read) return Failure(read.error());
  return contents;
}

int StepsIn(const Contents& contents) { return std::max(0, static_cast<int>(contents.size()) - 1); }

// The next scan over these starts a flush, and with it a new log.
void WriteTombstones(Storage& storage) {
  WriteBatch tombstones;
  for (int i = 0; i < 5000; ++i) tombstones.Delete(std::to_string(i));
  ASSERT_OK(storage.Write(std::move(tombstones)));
}

std::vector<std::string> LogsIn(const FaultyDisk::Image& image) {
  std::vector<std::string> logs;
  for (const auto& [name, bytes] : image) {
    if (name.ends_with(".log") && !bytes->empty()) logs.push_back(name);
  }
  return logs;
}

class Rig {
 public:
  Result<std::unique_ptr<Storage>> Open(bool sync) {
    return OpenRocksDbStorage(path(), sync, *env_);
  }
  [[nodiscard]] std::string path() const { return root_.path() + "/new/data"; }
  FaultyDisk& disk() { return *disk_; }

  // As a kill would leave them.
  [[nodiscard]] FaultyDisk::Image Files() const {
    FaultyDisk::Image image{{"rocksdb", std::nullopt}};
    for (const fs::path& file : fs::recursive_directory_iterator(path())) {
      const std::string name = fs::relative(file, path());
      if (fs::is_directory(file) || name.find("OPTIONS") != std::string::npos) continue;
      std::ifstream bytes(file, std::ios::binary);
      image[name] = std::string(std::istreambuf_iterator<char>(bytes), {});
    }
    return image;
  }

 private:
  TemporaryDirectory root_;
  std::shared_ptr<FaultyDisk> disk_ = std::make_shared<FaultyDisk>(root_.path());
  std::unique_ptr<rocksdb::Env> env_ = rocksdb::NewCompositeEnv(disk_);
};

// Cuts the power before each change to the disk, over six starts, of which each flushes a table
// file and some compact them. Every other start goes on to a second log while the first is in use.
// Returns how many of the cuts lost an acknowledged write.
int CutsThatLoseWrites(bool sync) {
  Rig rig;
  SplitMix random(1);
  std::atomic<int> acknowledged = 0;
  std::set<std::pair<FaultyDisk::Image, int>> cuts;
  rig.disk().SetHook([&](DiskAction /*action*/, const std::string& path) {
    // Those are only for people to read.
    if (path.find("OPTIONS") == std::string::npos)
      cuts.emplace(rig.disk().AfterPowerLoss(random), acknowledged);
    return IOStatus();
  });
  for (int start = 0; start < 6; ++start) {
    const auto storage = Must(rig.Open(sync));
    const bool two_logs = start % 2 == 1;
    if (two_logs) WriteTombstones(*storage);
    rig.disk().HoldFlushes(two_logs);
    for (int i = 0; i < (two_logs ? 10 : 5); ++i, ++acknowledged) {
      if (i == 2) {
        EXPECT_OK(ContentsOf(*storage));
      }
      EXPECT_OK(storage->Write(BatchOfStep(acknowledged + 1)));
    }
    rig.disk().HoldFlushes(false);
  }
  EXPECT_GT(cuts.size(), 100);
  EXPECT_GT(std::ranges::count_if(cuts, [](auto& cut) { return LogsIn(cut.first).size() > 1; }), 5);

  int losses = 0;
  for (const auto& [image, steps] : cuts) {
    const TemporaryDirectory copy;
    FaultyDisk::Write(image, copy.path());
    // On this disk a sync takes no time.
    const auto env = rocksdb::NewCompositeEnv(std::make_shared<FaultyDisk>(copy.path()));
    const Contents found =
        Must(ContentsOf(*Must(OpenRocksDbStorage(copy.path() + "/new/data", false, *env))));
    EXPECT_EQ(found, ContentsAfter(StepsIn(found)));
    EXPECT_LE(StepsIn(found), steps + 1);
    if (StepsIn(found) < steps) ++losses;
  }
  return losses;
}

TEST(PowerLoss, WithSyncLosesNothingAcknowledged) { EXPECT_EQ(CutsThatLoseWrites(true), 0); }

TEST(PowerLoss, WithoutSyncLosesOnlyTheLatestWritesAndEachWhole) {
  EXPECT_GT(CutsThatLoseWrites(false), 0);
}

TEST(PowerLoss, ACleanCloseSyncs) {
  Rig rig;
  ASSERT_OK(Must(rig.Open(/*sync=*/false))->Write(BatchOfStep(1)));
  SplitMix random(1);
  for (int i = 0; i < 5; ++i) {
    const TemporaryDirectory copy;
    FaultyDisk::Write(rig.disk().AfterPowerLoss(random), copy.path());
    EXPECT_EQ(Must(ContentsOf(*Must(OpenRocksDbStorage(copy.path() + "/new/data", false)))),
              ContentsAfter(1));
  }
}

// Steps 1 to 3 are in one log and 4 to 6 in the next.
FaultyDisk::Image TwoLogs(bool sync) {
  Rig rig;
  const auto storage = Must(rig.Open(sync));
  rig.disk().HoldFlushes(true);
  WriteTombstones(*storage);
  for (int step = 1; step <= 6; ++step) {
    if (step == 4) {
      EXPECT_OK(ContentsOf(*storage));
    }
    EXPECT_OK(storage->Write(BatchOfStep(step)));
  }
  FaultyDisk::Image image = rig.Files();
  rig.disk().HoldFlushes(false);
  return image;
}

TEST(PowerLoss, WritesBehindAGapBetweenTwoLogsAreUndoneForGood) {
  const FaultyDisk::Image whole = TwoLogs(/*sync=*/false);
  const std::string first = LogsIn(whole).at(0);
  const std::size_t size = whole.at(first)->size();
  for (const auto& [kept, steps] :
       std::map<std::size_t, int>{{0, 0}, {size / 2, 0}, {size - 1, 2}, {size, 6}}) {
    SCOPED_TRACE(kept);
    FaultyDisk::Image image = whole;
    image[first]->resize(kept);
    const TemporaryDirectory copy;
    FaultyDisk::Write(image, copy.path());
    EXPECT_EQ(Must(ContentsOf(*Must(InspectRocksDbStorage(copy.path())).contents)),
              ContentsAfter(steps));
    EXPECT_EQ(Must(CheckDataDirectory(copy.path())).integrity.unfinished.size(),
              kept < size ? 1 : 0);
    for (int step = steps; step < steps + 2; ++step) {
      const auto storage = Must(OpenRocksDbStorage(copy.path(), /*sync=*/false));
      EXPECT_EQ(Must(ContentsOf(*storage)), ContentsAfter(step));
      EXPECT_OK(storage->Write(BatchOfStep(step + 1)));
    }
  }
}

TEST(PowerLoss, CannotExplainAGapBeforeASyncedLog) {
  FaultyDisk::Image image = TwoLogs(/*sync=*/true);
  const std::string first = LogsIn(image).at(0);
  for (const std::size_t kept : {image[first]->size() - 1, std::size_t{0}}) {
    image[first]->resize(kept);
    const TemporaryDirectory copy;
    FaultyDisk::Write(image, copy.path());
    const std::string message = first + " has lost writes";
    EXPECT_TRUE(Fails(OpenRocksDbStorage(copy.path(), false), ErrorCode::kCorruption, message));
    EXPECT_TRUE(Fails(InspectRocksDbStorage(copy.path()), ErrorCode::kCorruption, message));
    fs::remove(copy.path() + "/rocksdb/GROWLER_SYNCED_LOG");  // As the message advises.
    EXPECT_EQ(Must(ContentsOf(*Must(OpenRocksDbStorage(copy.path(), false)))),
              ContentsAfter(kept > 0 ? 2 : 0));
  }
}

struct DiskFault {
  const char* name;
  std::set<DiskAction> actions;
  IOStatus error;
};

void PrintTo(const DiskFault& fault, std::ostream* out) { *out << fault.name; }

class FailingDisk : public testing::TestWithParam<DiskFault> {
 protected:
  void Break() {
    rig_.disk().SetHook([fault = GetParam()](DiskAction action, const std::string& /*path*/) {
      return fault.actions.contains(action) ? fault.error : IOStatus();
    });
  }
  void Mend() { rig_.disk().SetHook({}); }

  // Each failed step differs from any that succeeds, so it would show if it landed later.
  void ExpectFailureThenRecovery(Storage& storage, int steps) {
    Break();
    for (int attempt = 0; attempt < 3; ++attempt) {
      EXPECT_TRUE(Fails(storage.Write(BatchOfStep(1000)), ErrorCode::kIo, "injected"));
      EXPECT_EQ(Must(ContentsOf(storage)), ContentsAfter(steps));
    }
    Mend();
    EXPECT_TRUE(Eventually([&] { return storage.Write(BatchOfStep(steps + 1)).has_value(); }));
    EXPECT_EQ(Must(ContentsOf(storage)), ContentsAfter(steps + 1));
  }

  Rig rig_;
};

TEST_P(FailingDisk, FailsWritesAndServesReadsUntilItIsMended) {
  auto storage = Must(rig_.Open(/*sync=*/true));
  ExpectFailureThenRecovery(*storage, 0);  // With nothing in the log.
  ASSERT_OK(storage->Write(BatchOfStep(2)));
  ExpectFailureThenRecovery(*storage, 2);
  ExpectFailureThenRecovery(*storage, 3);
  storage.reset();
  EXPECT_EQ(Must(ContentsOf(*Must(rig_.Open(/*sync=*/true)))), ContentsAfter(4));
}

TEST_P(FailingDisk, ASnapshotOutlastsTheFailure) {
  const auto storage = Must(rig_.Open(/*sync=*/true));
  ASSERT_OK(storage->Write(BatchOfStep(1)));
  auto snapshot = storage->Snapshot();
  Break();
  EXPECT_FALSE(storage->Write(BatchOfStep(1000)));
  Mend();
  EXPECT_FALSE(storage->Write(BatchOfStep(1000)));  // The recovery gives up waiting for it.
  EXPECT_EQ(Must(ContentsOf(*snapshot)), ContentsAfter(1));
  snapshot.reset();
  EXPECT_TRUE(Eventually([&] { return storage->Write(BatchOfStep(2)).has_value(); }));
}

TEST_P(FailingDisk, ThreadsSeeExactlyTheWritesThatSucceeded) {
  const auto storage = Must(rig_.Open(/*sync=*/true));
  std::atomic<int> successes = 0;
  std::atomic<int> failures = 0;
  std::vector<std::jthread> threads;
  for (const char* name : {"a", "b", "c"}) {
    threads.emplace_back([&, name](const std::stop_token& stop) {
      std::optional<std::string> stored;
      for (int i = 0; !stop.stop_requested(); ++i) {
        WriteBatch batch;
        batch.Put(name, std::to_string(i));
        const bool written = storage->Write(std::move(batch)).has_value();
        if (written) stored = std::to_string(i);
        ++(written ? successes : failures);
        ASSERT_EQ(Must(storage->Snapshot()->Get(name)), stored);
      }
    });
  }
  for (int round = 0; round < 5; ++round) {
    Break();
    EXPECT_TRUE(Eventually([&, enough = failures + 10] { return failures > enough; }));
    Mend();
    EXPECT_TRUE(Eventually([&, enough = successes + 10] { return successes > enough; }));
  }
}

INSTANTIATE_TEST_SUITE_P(
    , FailingDisk,
    testing::Values(DiskFault{"Full",
                              {DiskAction::kCreate, DiskAction::kAppend},
                              IOStatus::NoSpace("injected")},
                    DiskFault{"FullAtSync", {DiskAction::kSync}, IOStatus::NoSpace("injected")},
                    DiskFault{"WritesFail", {DiskAction::kAppend}, IOStatus::IOError("injected")},
                    DiskFault{"SyncsFail", {DiskAction::kSync}, IOStatus::IOError("injected")}),
    testing::PrintToStringParamName());

// The disk works for the probe, and fails again at each later step of the recovery in turn.
TEST(DiskRecovery, SurvivesAFailureAtEachOfItsSteps) {
  for (int good_changes = 0, failed = 1; failed > 0; ++good_changes) {
    SCOPED_TRACE(good_changes);
    Rig rig;
    const auto storage = Must(rig.Open(/*sync=*/true));
    ASSERT_OK(storage->Write(BatchOfStep(1)));
    rig.disk().SetHook([](DiskAction action, const std::string& /*path*/) {
      return action == DiskAction::kSync ? IOStatus::IOError("injected") : IOStatus();
    });
    ASSERT_FALSE(storage->Write(BatchOfStep(1000)));
    failed = 0;
    rig.disk().SetHook(
        [&, left = good_changes](DiskAction /*action*/, const std::string& path) mutable {
          if (path.find("OPTIONS") != std::string::npos || left-- > 0) return IOStatus();
          ++failed;
          return IOStatus::IOError("injected");
        });
    const int steps = storage->Write(BatchOfStep(2)) ? 2 : 1;
    EXPECT_EQ(Must(ContentsOf(*storage)), ContentsAfter(steps));
    rig.disk().SetHook({});
    ASSERT_TRUE(Eventually([&] { return storage->Write(BatchOfStep(steps + 1)).has_value(); }));
    EXPECT_EQ(Must(ContentsOf(*storage)), ContentsAfter(steps + 1));
  }
}

TEST(DiskRecovery, AFlushThatFailsInTheBackgroundLosesNothing) {
  Rig rig;
  const auto storage = Must(rig.Open(/*sync=*/false));
  rig.disk().SetHook([](DiskAction /*action*/, const std::string& path) {
    return path.ends_with(".sst") ? IOStatus::NoSpace("injected") : IOStatus();
  });
  WriteTombstones(*storage);
  ASSERT_OK(ContentsOf(*storage));
  int steps = 0;
  ASSERT_TRUE(Eventually([&] { return !storage->Write(BatchOfStep(++steps)); }));
  EXPECT_FALSE(storage->Write(BatchOfStep(steps)));
  EXPECT_EQ(Must(ContentsOf(*storage)), ContentsAfter(steps - 1));
  rig.disk().SetHook({});
  ASSERT_TRUE(Eventually([&] { return storage->Write(BatchOfStep(steps)).has_value(); }));
  EXPECT_EQ(Must(ContentsOf(*storage)), ContentsAfter(steps));
}

TEST(DiskRecovery, AStartOnAFullDiskServesReads) {
  Rig rig;
  ASSERT_OK(Must(rig.Open(/*sync=*/false))->Write(BatchOfStep(1)));
  rig.disk().SetHook([](DiskAction action, const std::string& /*path*/) {
    return action == DiskAction::kAppend ? IOStatus::NoSpace("injected") : IOStatus();
  });
  const auto storage = Must(rig.Open(/*sync=*/false));
  EXPECT_EQ(Must(ContentsOf(*storage)), ContentsAfter(1));
  EXPECT_TRUE(Fails(storage->Write(BatchOfStep(2)), ErrorCode::kIo, "No space left"));
  rig.disk().SetHook({});
  EXPECT_TRUE(Eventually([&] { return storage->Write(BatchOfStep(2)).has_value(); }));
}

// A directory with a table file and a log, as a clean close left it or as a crash did.
class DamagedFiles : public testing::Test {
 protected:
  static constexpr int kSteps = 8;

  FaultyDisk::Image Files(bool closed) {
    Rig rig;
    std::unique_ptr<Storage> storage;
    for (int step = 1; step <= kSteps; ++step) {
      if (step == 1 || step == 5) {
        storage.reset();
        storage = Must(rig.Open(/*sync=*/true));
      }
      EXPECT_OK(storage->Write(BatchOfStep(step)));
    }
    if (closed) storage.reset();
    return rig.Files();
  }

  // What is read is either the truth or an error, and the inspection never misses an error.
  static bool IsReported(const FaultyDisk::Image& image) {
    const TemporaryDirectory copy;
    FaultyDisk::Write(image, copy.path());
    const bool passes_inspection = InspectRocksDbStorage(copy.path()).has_value();
    const auto storage = OpenRocksDbStorage(copy.path(), /*sync=*/false);
    const Result<Contents> found = storage ? ContentsOf(**storage) : Failure(storage.error());
    if (found) {
      EXPECT_EQ(*found, ContentsAfter(kSteps));
    }
    EXPECT_TRUE(found || !passes_inspection);
    return !passes_inspection;
  }

  static bool HoldsData(const std::string& name) {
    return name.ends_with(".sst") || name.ends_with(".log") || name.ends_with("CURRENT") ||
           name.find("MANIFEST") != std::string::npos;
  }
};

TEST_F(DamagedFiles, AChangedByteIsNeverReadAsData) {
  const FaultyDisk::Image sound = Files(/*closed=*/true);
  ASSERT_FALSE(IsReported(sound));
  for (const auto& [name, bytes] : sound) {
    if (!HoldsData(name)) continue;
    int tried = 0;
    int reported = 0;
    for (std::size_t at = 0; at < bytes->size(); at += 1 + bytes->size() / 60, ++tried) {
      SCOPED_TRACE(name + " at " + std::to_string(at));
      FaultyDisk::Image image = sound;
      image[name]->at(at) ^= 0x10;
      if (IsReported(image)) ++reported;
    }
    // A table file's footer has padding.
    EXPECT_GE(reported, name.ends_with(".sst") ? tried - 2 : tried) << name;
  }
}

TEST_F(DamagedFiles, AFileThatIsCutShortOrMissingIsReported) {
  const FaultyDisk::Image sound = Files(/*closed=*/true);
  for (const auto& [name, bytes] : sound) {
    if (!HoldsData(name)) continue;
    SCOPED_TRACE(name);
    FaultyDisk::Image image = sound;
    for (const std::size_t size : {bytes->size() - 1, bytes->size() / 2, std::size_t{0}}) {
      image[name]->resize(size);
      EXPECT_TRUE(IsReported(image)) << size;
    }
    image.erase(name);
    EXPECT_TRUE(IsReported(image));
  }
  EXPECT_TRUE(IsReported({{"GROWLER_FORMAT", "1\n"}}));
}

TEST_F(DamagedFiles, AManifestThatLostItsEndIsReportedAfterACrashToo) {
  FaultyDisk::Image image = Files(/*closed=*/false);
  std::optional<std::string>& manifest = image.lower_bound("rocksdb/MANIFEST")->second;
  ASSERT_GT(manifest->size(), 50);
  while (manifest->size() > 7) {
    manifest->resize(manifest->size() - 7);
    EXPECT_TRUE(IsReported(image)) << manifest->size();
  }
}

TEST_F(DamagedFiles, DamageIsToldFromWhatACrashLeaves) {
  const FaultyDisk::Image sound = Files(/*closed=*/false);
  ASSERT_FALSE(IsReported(sound));
  FaultyDisk::Image image = sound;
  image.erase("rocksdb/CURRENT");
  EXPECT_TRUE(IsReported(image));
  for (const auto& [name, bytes] : sound) {
    if (!name.ends_with(".log") && name.find("MANIFEST") == std::string::npos) continue;
    for (std::size_t at = 0; at < bytes->size(); at += at < 200 ? 1 : 37) {
      SCOPED_TRACE(name + " at " + std::to_string(at));
      image = sound;
      image[name]->at(at) ^= 0x10;
      EXPECT_TRUE(IsReported(image));
    }
    image[name] = std::string(20, '\0') + bytes->substr(20);
    EXPECT_TRUE(IsReported(image));
  }
}

}  // namespace
}  // namespace growler
