// What LocalFiles syncs, seen by taking the place of the C library's fsync.

#include <cerrno>
#include <filesystem>
#include <functional>

#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "growler/local_files.h"
#include "store/os/temporary_directory.h"
#include "tests/support/results.h"

namespace {

// Returns false to make the call fail.
std::function<bool(const std::filesystem::path&)>& SyncWatcher() {
  thread_local std::function<bool(const std::filesystem::path&)> watcher;
  return watcher;
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming,
// readability-inconsistent-declaration-parameter-name)
extern "C" int fsync(int fd) {
  const std::string link = "/proc/self/fd/" + std::to_string(fd);
  if (SyncWatcher() && !SyncWatcher()(std::filesystem::read_symlink(link))) {
    errno = EIO;
    return -1;
  }
  return static_cast<int>(syscall(SYS_fsync, fd));
}

namespace growler {
namespace {

class SyncTest : public testing::Test {
 protected:
  void TearDown() override { SyncWatcher() = nullptr; }

  // What creating `name` synced in the test's folder, and in which order. "." is that folder.
  Result<std::vector<std::string>> SyncedBy(const std::string& name,
                                            const std::string& failing = "") {
    std::vector<std::string> synced;
    SyncWatcher() = [&](const std::filesystem::path& path) {
      const std::string relative = path.lexically_relative(top_);
      if (relative.starts_with("..")) return true;
      const bool is_file = is_regular_file(path);
      EXPECT_EQ(exists(top_ / name), !is_file) << "a file gets its name once it is durable";
      synced.push_back(is_file ? std::to_string(file_size(path)) + " bytes" : relative);
      return synced.back() != failing;
    };
    const Status created = LocalFiles().Create((top_ / name).native(), "abc");
    SyncWatcher() = nullptr;
    return created.map([&] { return synced; });
  }

  TemporaryDirectory directory_;
  std::filesystem::path top_ = std::filesystem::canonical(directory_.path());
};

TEST_F(SyncTest, AFileAndEachNewFolderAreSynced) {
  EXPECT_THAT(Must(SyncedBy("a/b/one")), testing::ElementsAre("3 bytes", "a/b", "a", "."));
}

TEST_F(SyncTest, SoAreFoldersThatSomebodyElseMade) {
  ASSERT_OK(SyncedBy("one"));
  create_directories(top_ / "a/b");
  EXPECT_THAT(Must(SyncedBy("a/b/two")), testing::ElementsAre("3 bytes", "a/b", "a", "."));
}

TEST_F(SyncTest, AFailedSyncFailsTheCallAndIsNotRemembered) {
  EXPECT_TRUE(Fails(SyncedBy("a/b/one", "3 bytes"), ErrorCode::kIo, "Cannot sync"));
  EXPECT_TRUE(is_empty(top_ / "a/b"));
  EXPECT_TRUE(Fails(SyncedBy("a/b/two", "a/b"), ErrorCode::kIo, "Cannot sync"));
  EXPECT_TRUE(Fails(SyncedBy("a/b/three", "."), ErrorCode::kIo, "Cannot sync"));
  EXPECT_THAT(Must(SyncedBy("a/b/four")), testing::ElementsAre("3 bytes", "a/b", "a", "."));
}

TEST_F(SyncTest, AKnownFolderCostsOneSync) {
  struct statx status{};
  ASSERT_EQ(statx(AT_FDCWD, top_.c_str(), 0, STATX_BTIME, &status), 0);
  if ((status.stx_mask & STATX_BTIME) == 0) GTEST_SKIP() << "Folders have no time of birth here";
  ASSERT_OK(SyncedBy("a/b/one"));
  EXPECT_THAT(Must(SyncedBy("a/b/two")), testing::ElementsAre("3 bytes", "a/b"));
}

}  // namespace
}  // namespace growler
