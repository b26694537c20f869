// A data directory stays in proportion to its data.

#include <filesystem>
#include <string>

#include "core/model/limits.h"
#include "store/os/temporary_directory.h"
#include "store/rocksdb/rocksdb_storage.h"
#include "store/snapshots.h"
#include "tests/support/eventually.h"
#include "tests/support/faulty_disk.h"
#include "tests/support/results.h"

namespace growler {
namespace {

class DiskSpace : public testing::Test {
 protected:
  static constexpr std::size_t kValueBytes = 100 * kKiB;

  DiskSpace() {
    SplitMix random(1);
    while (noise_.size() < kValueBytes) noise_ += static_cast<char>(random.Next());
    Reopen();
  }

  void Reopen() {
    storage_.reset();
    storage_ = Must(OpenRocksDbStorage(root_.path() + "/data", /*sync=*/false, *env_));
  }

  Status Put(const std::string& key) {
    WriteBatch batch;
    batch.Put(key, noise_);
    return storage_->Write(std::move(batch));
  }

  void Fill(const std::string& prefix, int values) {
    for (int i = 0; i < values; ++i) ASSERT_OK(Put(prefix + std::to_string(i)));
  }

  void Drop(const std::string& prefix) {
    WriteBatch batch;
    batch.DeleteRange(KeyRange::WithPrefix(prefix));
    ASSERT_OK(storage_->Write(std::move(batch)));
  }

  bool ShrinksBelow(std::size_t bytes) {
    return Eventually([&] { return disk_->UsedBytes() < bytes; });
  }

  std::string noise_;  // So that compression frees nothing.
  TemporaryDirectory root_;
  std::shared_ptr<FaultyDisk> disk_ = std::make_shared<FaultyDisk>(root_.path());
  std::unique_ptr<rocksdb::Env> env_ = rocksdb::NewCompositeEnv(disk_);
  std::unique_ptr<Storage> storage_;
};

TEST_F(DiskSpace, OneKeyThatIsOverwrittenNeverFillsASmallDisk) {
  for (const std::size_t capacity : {48 * kMiB, 8 * kMiB}) {
    Reopen();
    disk_->SetCapacity(capacity);
    for (std::size_t written = 0; written < 2 * capacity; written += kValueBytes)
      ASSERT_OK(Put("key"));
  }
}

TEST_F(DiskSpace, NorDoesItTakeMuchOfALargeOne) {
  for (int i = 0; i < 600; ++i) {
    ASSERT_OK(Put("key"));
    ASSERT_LT(disk_->UsedBytes(), 28 * kMiB);
  }
}

TEST_F(DiskSpace, WritesResumeWithRoomForWhatIsLiveInTheLog) {
  for (int i = 0; i < 60; ++i) ASSERT_OK(Put("key"));
  disk_->SetCapacity(disk_->UsedBytes());
  ASSERT_FALSE(Put("key"));
  disk_->SetCapacity(disk_->UsedBytes() + 2 * kMiB);
  EXPECT_TRUE(Eventually([this] { return Put("key").has_value(); }));
}

TEST_F(DiskSpace, ADeletedRangeIsFreedWithNoFurtherWrite) {
  Fill("kept", 3);
  // In the log, in a new table file, and in files that compactions have met.
  for (const int restarts : {0, 1, 5}) {
    Fill("dropped", 30);
    for (int i = 0; i < restarts; ++i) {
      Fill("dropped", 1);
      Reopen();
    }
    Drop("dropped");
    EXPECT_TRUE(ShrinksBelow(kMiB)) << restarts;
  }
  EXPECT_EQ(Must(storage_->Get("kept2")), noise_);
}

TEST_F(DiskSpace, SoAreManySmallOnes) {
  for (char table = 'a'; table < 'u'; ++table) Fill({table}, 3);
  Reopen();
  for (char table = 'a'; table < 'u'; ++table) Drop({table});
  EXPECT_TRUE(ShrinksBelow(3 * kMiB / 2));
}

TEST_F(DiskSpace, ARangeThatASnapshotReadsIsFreedAfterIt) {
  Fill("dropped", 30);
  auto snapshot = storage_->Snapshot();
  Drop("dropped");
  EXPECT_EQ(Must(snapshot->Get("dropped7")), noise_);
  snapshot.reset();
  EXPECT_TRUE(ShrinksBelow(kMiB));
}

TEST_F(DiskSpace, AResetAndADeletedSnapshotAreFreed) {
  const auto snapshots = Snapshots::StoredIn(*storage_, 0);
  Fill(std::string(4, '\0') + '\3', 30);  // Where the items of database 0 are.
  ASSERT_OK(snapshots->Save("copy"));
  ASSERT_OK(snapshots->Clear());
  EXPECT_TRUE(ShrinksBelow(4 * kMiB));
  ASSERT_OK(snapshots->Delete("copy"));
  EXPECT_TRUE(ShrinksBelow(kMiB));
}

}  // namespace
}  // namespace growler
