#include <atomic>
#include <filesystem>
#include <thread>

#include <gmock/gmock.h>
#include <sys/stat.h>

#include "growler/local_files.h"
#include "store/memory/memory_files.h"
#include "store/os/temporary_directory.h"
#include "tests/support/results.h"

namespace growler {
namespace {

using enum ErrorCode;
using testing::ElementsAre;
using testing::IsEmpty;

template <typename Implementation>
class FilesTest : public testing::Test {
 protected:
  [[nodiscard]] std::string Url(const std::string& path) const {
    return "file://" + directory_.path() + "/" + path;
  }

  TemporaryDirectory directory_;
  Implementation files_;
};

using Implementations = testing::Types<MemoryFiles, LocalFiles>;
TYPED_TEST_SUITE(FilesTest, Implementations);

TYPED_TEST(FilesTest, AFileIsWrittenOnce) {
  const std::string url = this->Url("a/b/c %2F é");
  const std::string contents("x\0\xff", 3);
  EXPECT_TRUE(Fails(this->files_.Read(url), kFileNotFound, url));
  ASSERT_OK(this->files_.Create(url, contents));
  EXPECT_TRUE(Fails(this->files_.Create(url, "other"), kFileExists));
  EXPECT_EQ(Must(this->files_.Read(url)), contents);
}

TYPED_TEST(FilesTest, DeletingIsRepeatableAndFreesTheName) {
  ASSERT_OK(this->files_.Create(this->Url("a"), "old"));
  EXPECT_OK(this->files_.Delete(this->Url("a")));
  EXPECT_OK(this->files_.Delete(this->Url("a")));
  ASSERT_OK(this->files_.Create(this->Url("a"), ""));
  EXPECT_EQ(Must(this->files_.Read(this->Url("a"))), "");
}

TYPED_TEST(FilesTest, AFolderIsNotAFile) {
  ASSERT_OK(this->files_.Create(this->Url("a/b"), "x"));
  EXPECT_TRUE(Fails(this->files_.Read(this->Url("a")), kFileNotFound));
  EXPECT_TRUE(Fails(this->files_.Read(this->Url("a/b/c")), kFileNotFound));
  EXPECT_OK(this->files_.Delete(this->Url("a")));
  EXPECT_OK(this->files_.Read(this->Url("a/b")));
  EXPECT_THAT(Must(this->files_.List(this->Url("a/b"))), IsEmpty());
}

TYPED_TEST(FilesTest, ListingGivesEveryDepthInByteOrder) {
  for (const char* path : {"a/x/1", "a/x-2", "a/B", "ab/3"}) {
    ASSERT_OK(this->files_.Create(this->Url(path), ""));
  }
  for (const char* folder : {"a", "a/"}) {
    EXPECT_THAT(Must(this->files_.List(this->Url(folder))),
                ElementsAre(this->Url("a/B"), this->Url("a/x-2"), this->Url("a/x/1")));
  }
  EXPECT_THAT(Must(this->files_.List(this->Url("absent"))), IsEmpty());
}

TYPED_TEST(FilesTest, OneOfManyCreatorsWins) {
  std::atomic<int> winner = -1;
  std::vector<std::jthread> threads(8);
  for (int i = 0; i < 8; ++i) {
    threads[i] = std::jthread([&, i] {
      const Status created = this->files_.Create(this->Url("new/folder/file"), std::to_string(i));
      EXPECT_TRUE(created ? winner.exchange(i) == -1 : created.error().code == kFileExists);
    });
  }
  threads.clear();
  EXPECT_EQ(Must(this->files_.Read(this->Url("new/folder/file"))), std::to_string(winner));
}

TEST(MemoryFilesTest, RestoreUndoesEverythingSinceSave) {
  MemoryFiles files;
  ASSERT_OK(files.Create("m/kept", "x"));
  const MemoryFiles::State saved = files.Save();
  ASSERT_OK(files.Delete("m/kept"));
  ASSERT_OK(files.Create("m/later", "y"));
  files.Restore(saved);
  EXPECT_THAT(Must(files.List("m")), ElementsAre("m/kept"));
}

using LocalFilesTest = FilesTest<LocalFiles>;

TEST_F(LocalFilesTest, EverySpellingNamesOneFile) {
  const std::string path = directory_.path() + "/a:b%20";
  ASSERT_OK(files_.Create(path, "x"));
  for (const char* prefix : {"file://", "file:", "FILE://", "file://localhost"}) {
    EXPECT_EQ(Must(files_.Read(prefix + path)), "x");
  }
  EXPECT_EQ(Must(files_.Read(std::filesystem::relative(path).native())), "x");
}

TEST_F(LocalFilesTest, WhatIsNotLocalIsRefusedByName) {
  EXPECT_TRUE(Fails(files_.Create("s3://bucket/key", ""), kInvalidArgument, "scheme 's3'"));
  EXPECT_TRUE(Fails(files_.Read("hdfs:/x"), kInvalidArgument, "scheme 'hdfs'"));
  EXPECT_TRUE(Fails(files_.List("file://warehouse/x"), kInvalidArgument, "host 'warehouse'"));
  EXPECT_TRUE(Fails(files_.Delete(Url("a") + '\0' + "b"), kInvalidArgument, "NUL"));
}

TEST_F(LocalFilesTest, AFailedCreateLeavesNothingBehind) {
  ASSERT_OK(files_.Create(Url("a"), "x"));
  EXPECT_TRUE(Fails(files_.Create(Url("a"), "y"), kFileExists));
  EXPECT_TRUE(Fails(files_.Create(Url("a/b"), "y"), kIo, "Not a directory"));
  EXPECT_TRUE(Fails(files_.Create(Url(std::string(300, 'n')), "y"), kIo, "too long"));
  EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator(directory_.path())), 1);
}

TEST_F(LocalFilesTest, PipesAndHugeFilesAreNotRead) {
  ASSERT_EQ(mkfifo((directory_.path() + "/pipe").c_str(), 0600), 0);
  EXPECT_TRUE(Fails(files_.Read(Url("pipe")), kFileNotFound));
  ASSERT_OK(files_.Create(Url("sparse"), ""));
  std::filesystem::resize_file(directory_.path() + "/sparse", (1U << 30) + 1);
  EXPECT_TRUE(Fails(files_.Read(Url("sparse")), kIo, "too large"));
}

}  // namespace
}  // namespace growler
