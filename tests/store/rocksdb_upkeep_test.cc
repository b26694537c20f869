// RocksDB over time: its files, its tombstones, and its recovery from errors.

#include <algorithm>
#include <filesystem>
#include <string>

#include <rocksdb/perf_context.h>
#include <sys/resource.h>

#include "tests/support/back_ends.h"
#include "tests/support/eventually.h"

namespace growler {
namespace {

namespace fs = std::filesystem;

// While it lives, the process can open nothing.
class NoDescriptors {
 public:
  NoDescriptors() {
    EXPECT_EQ(getrlimit(RLIMIT_NOFILE, &usual_), 0);
    const rlimit none{0, usual_.rlim_max};
    EXPECT_EQ(setrlimit(RLIMIT_NOFILE, &none), 0);
  }
  ~NoDescriptors() { setrlimit(RLIMIT_NOFILE, &usual_); }

 private:
  rlimit usual_{};
};

class RocksDbMaintenanceTest : public testing::Test {
 protected:
  void Reopen() {
    storage_.reset();
    storage_ = Must(OpenRocksDbStorage(directory_.path(), /*sync=*/false));
  }

  void SetUp() override { Reopen(); }

  Status Put(const std::string& key, const std::string& value) {
    WriteBatch batch;
    batch.Put(key, value);
    return storage_->Write(std::move(batch));
  }

  void WriteMany(WriteBatch::Kind kind) {
    WriteBatch batch;
    for (int i = 0; i < 20'000; ++i) {
      const std::string key = "k" + std::to_string(i);
      kind == WriteBatch::Kind::kPut ? batch.Put(key, "v") : batch.Delete(key);
    }
    ASSERT_OK(storage_->Write(std::move(batch)));
  }

  bool ScanMeetsNoTombstones() {
    rocksdb::get_perf_context()->Reset();
    EXPECT_OK(storage_->Snapshot()->Scan({"a", "z"}, Direction::kForward,
                                         [](auto /*key*/, auto /*value*/) { return true; }));
    return rocksdb::get_perf_context()->internal_delete_skipped_count == 0;
  }

  std::ptrdiff_t CountFiles(const char* extension) {
    return std::ranges::count_if(
        fs::recursive_directory_iterator(directory_.path()),
        [&](const fs::path& file) { return file.extension() == extension; });
  }

  TemporaryDirectory directory_;
  std::unique_ptr<Storage> storage_;
};

TEST_F(RocksDbMaintenanceTest, OpeningAgainAndAgainLeavesOneLog) {
  ASSERT_OK(Put("a", "1"));
  for (int i = 0; i < 5; ++i) Reopen();
  EXPECT_EQ(CountFiles(".log"), 1);
  EXPECT_EQ(Must(storage_->Get("a")), "1");
}

TEST_F(RocksDbMaintenanceTest, ScansSoonStopPayingForDeletedKeys) {
  for (const bool from_a_file : {false, true}) {
    WriteMany(WriteBatch::Kind::kPut);
    if (from_a_file) Reopen();
    WriteMany(WriteBatch::Kind::kDelete);
    EXPECT_FALSE(ScanMeetsNoTombstones());
    EXPECT_TRUE(Eventually([this] { return ScanMeetsNoTombstones(); })) << from_a_file;
  }
}

TEST_F(RocksDbMaintenanceTest, WritesResumeOnceThereAreDescriptorsAgain) {
#ifdef __has_feature
#if __has_feature(undefined_behavior_sanitizer)
  GTEST_SKIP() << "UBSan opens a pipe to check a virtual call";
#endif
#endif
  const std::string mebibyte(std::size_t{1} << 20, 'x');
  int written = 0;
  {
    const NoDescriptors shortage;
    // A full memtable needs a new log.
    while (Put(std::to_string(written), mebibyte)) ASSERT_LT(++written, 200);
  }
  ASSERT_TRUE(Eventually([this] { return Put("after", "1").has_value(); }));
  Reopen();
  EXPECT_EQ(Must(storage_->Get("after")), "1");
  for (int i = 0; i < written; ++i) EXPECT_TRUE(Must(storage_->Get(std::to_string(i)))) << i;
}

}  // namespace
}  // namespace growler
