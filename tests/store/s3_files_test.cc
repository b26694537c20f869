// Needs the bucket "files" on the server at $AWS_ENDPOINT_URL_S3.

#include <atomic>
#include <cstdlib>
#include <thread>

#include <gmock/gmock.h>

#include "store/arrow/arrow_loader.h"
#include "store/aws/create_object.h"
#include "store/files/warehouse_files.h"
#include "store/memory/memory_files.h"
#include "store/seeded_env.h"
#include "tests/support/results.h"

namespace growler {
namespace {

using enum ErrorCode;
using testing::ElementsAre;
using testing::IsEmpty;

// First, and before any client exists.
TEST(S3FilesTest, LoadingTurnsOffTheMetadataService) {
  unsetenv("AWS_EC2_METADATA_DISABLED");
  EXPECT_OK(LoadArrow());
  EXPECT_STREQ(std::getenv("AWS_EC2_METADATA_DISABLED"), "true");
  setenv("AWS_EC2_METADATA_DISABLED", "true", 1);
}

TEST(S3FilesTest, AFileIsWrittenOnce) {
  WarehouseFiles files;
  const std::string url = "s3://files/once/c %2F+é?#";
  const std::string contents("x\0\xff", 3);
  EXPECT_TRUE(Fails(files.Read(url), kFileNotFound, url));
  EXPECT_TRUE(Fails(files.SizeOf(url), kFileNotFound, url));
  ASSERT_OK(files.Create(url, contents));
  EXPECT_TRUE(Fails(files.Create(url, "other"), kFileExists));
  EXPECT_EQ(Must(files.Read(url)), contents);
  EXPECT_EQ(Must(files.SizeOf(url)), 3);
  EXPECT_OK(files.Delete(url));
  EXPECT_OK(files.Delete(url));
  ASSERT_OK(files.Create(url, ""));
  EXPECT_EQ(Must(files.Read(url)), "");
}

TEST(S3FilesTest, ListingKeepsTheScheme) {
  WarehouseFiles files;
  for (const std::string key : {"list/b", "list/a/c", "list2/d"}) {
    ASSERT_OK(files.Create("s3://files/" + key, "x"));
  }
  EXPECT_THAT(Must(files.List("s3a://files/list/")),
              ElementsAre("s3a://files/list/a/c", "s3a://files/list/b"));
  EXPECT_THAT(Must(files.List("s3://files/none")), IsEmpty());
}

TEST(S3FilesTest, ALargeFileReadsBack) {
  WarehouseFiles files;
  const std::string contents(11 << 20, 'x');
  ASSERT_OK(files.Create("s3://files/large", contents));
  EXPECT_TRUE(Must(files.Read("s3://files/large")) == contents);
}

TEST(S3FilesTest, ThreadsShareABucket) {
  WarehouseFiles files;
  std::vector<std::jthread> threads;
  for (const std::string name : {"a", "b", "c", "d"}) {
    threads.emplace_back(
        [&files, name] { EXPECT_OK(files.Create("s3://files/many/" + name, "")); });
  }
  threads.clear();
  EXPECT_EQ(Must(files.List("s3://files/many")).size(), 4);
}

TEST(S3FilesTest, OnlyOneOfThoseWhoRaceForANameGetsIt) {
  WarehouseFiles files;
  std::atomic<int> winners = 0;
  std::vector<std::jthread> threads;
  for (const std::string name : {"a", "b", "c", "d", "e", "f"})
    threads.emplace_back([&, name] { winners += files.Create("s3://files/raced", name) ? 1 : 0; });
  threads.clear();
  EXPECT_EQ(winners, 1);
}

TEST(S3FilesTest, ACreateThatIsResentKnowsItsOwnFile) {
  MemoryFiles files;
  SeededEnv env(1);
  const auto create = [&](std::string_view contents, int first_status) {
    int attempts = 0;
    const auto put = [&]() -> Result<HttpResponse> {
      const bool made = files.Create("s3://files/a", contents).has_value();
      return HttpResponse{++attempts == 1 ? first_status : made ? 200 : 412};
    };
    return CreateObject("s3://files/a", contents, put, files, env);
  };
  EXPECT_OK(create("mine", 500));
  EXPECT_TRUE(Fails(create("theirs", 409), kFileExists));
  EXPECT_TRUE(Fails(create("mine", 412), kFileExists));
  EXPECT_TRUE(Fails(create("mine", 403), kIo, "status 403"));
}

TEST(S3FilesTest, PreparingFindsMistakes) {
  WarehouseFiles files;
  EXPECT_OK(files.Prepare("/anywhere"));
  EXPECT_OK(files.Prepare("s3://files/not/yet"));
  EXPECT_TRUE(Fails(files.Prepare("s3://absent/a"), kFileNotFound, "No such bucket: s3://absent"));
  EXPECT_TRUE(Fails(files.Prepare("s3:///a"), kInvalidArgument));
  EXPECT_TRUE(Fails(WarehouseFiles("127.0.0.1").Prepare("s3://files"), kInvalidArgument));
}

}  // namespace
}  // namespace growler
