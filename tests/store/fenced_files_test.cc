#include <filesystem>

#include <gmock/gmock.h>

#include "growler/local_files.h"
#include "store/files/allow_listed_files.h"
#include "store/os/temporary_directory.h"
#include "tests/support/results.h"

namespace growler {
namespace {

using enum ErrorCode;

class AllowListTest : public testing::Test {
 protected:
  AllowListTest() {
    for (const char* name : {"house/in", "house/data/db", "out/secret"}) {
      EXPECT_OK(local_.Create(At(name), "x"));
    }
    fence_ = Around({At("house"), "file://" + At("later/"), "s3a://bucket/a/b"});
  }

  [[nodiscard]] std::string At(const std::string& name) const { return top_.path() + "/" + name; }
  std::unique_ptr<AllowListedFiles> Around(const std::vector<std::string>& roots) {
    return Must(AllowListedFiles::Around(local_, roots, {At("house/data")}));
  }
  void Link(const std::string& name, const std::string& target) const {
    std::filesystem::create_symlink(target, At(name));
  }
  void ExpectRefused(const std::vector<std::string>& urls) const {
    for (const std::string& url : urls) {
      EXPECT_TRUE(Fails(fence_->Admit(url), kAccessDenied, url + " is outside the warehouse"));
    }
  }

  TemporaryDirectory top_;
  LocalFiles local_;
  std::unique_ptr<AllowListedFiles> fence_;
};

TEST_F(AllowListTest, AdmitsRootsAndWhatIsBelowThemInEverySpelling) {
  for (const std::string& url : std::vector<std::string>{
           At("house"), At("house/"), At("house/./a//b"), At("house/in/x"), At("house/data2"),
           At("house/..a"), "file:" + At("house/a"), "file://" + At("house/a"), At("later/a/b"),
           "s3://bucket/a/b", "s3n://bucket/a/b/", "S3://bucket/a/b/c%2F.."}) {
    EXPECT_OK(fence_->Admit(url));
  }
}

TEST_F(AllowListTest, RefusesEverythingElse) {
  ExpectRefused({"",
                 "/",
                 "house/in",
                 At(""),
                 At("house2"),
                 At("house/../house/in"),
                 At("house/data"),
                 At("house/./data/db"),
                 "file://host" + At("house/in"),
                 At("house/in") + '\0',
                 "gs://bucket/a/b",
                 "s3://",
                 "s3://bucket",
                 "s3://bucket/a/bc",
                 "s3://bucket2/a/b",
                 "s3://bucket/a/b/../c",
                 "s3://bucket/a/b/./c",
                 "s3://bucket/a/b//c",
                 "s3://bucket/a/b//",
                 "s3://bucket/a/b/..\\c",
                 "/bucket/a/b"});
}

TEST_F(AllowListTest, ANameTooLongForAFolderIsABadArgument) {
  EXPECT_OK(fence_->Admit(At("house/") + std::string(255, 'a')));
  EXPECT_TRUE(Fails(fence_->Admit(At("house/") + std::string(256, 'a')),
                    ErrorCode::kInvalidArgument, "255 bytes"));
}

TEST_F(AllowListTest, BothEndsOfALinkMustBeInside) {
  Link("house/folder", At("out"));
  Link("house/file", "../out/secret");
  Link("house/dangling", "../out/new");
  Link("house/db", "data");
  Link("house/loop", "loop");
  Link("out/back", At("house/in"));
  ExpectRefused({At("house/folder/secret"), At("house/folder/new/a"), At("house/file"),
                 At("house/dangling"), At("house/dangling/a"), At("house/db/db"), At("house/loop"),
                 At("out/back"), At("house/folder/back")});
  Link("house/near", "../house/in");
  EXPECT_EQ(Must(fence_->Read(At("house/near"))), "x");
  EXPECT_THAT(Must(fence_->List(At("house"))),
              testing::ElementsAre(At("house/in"), At("house/near")));
}

TEST_F(AllowListTest, ARootMayBeALinkButCannotBeRemoved) {
  Link("alias", "house");
  fence_ = Around({At("alias")});
  for (const char* name : {"alias", "alias/new", "house/new"}) EXPECT_OK(fence_->Admit(At(name)));
  ExpectRefused({At("alias/data/db")});
  EXPECT_TRUE(Fails(fence_->Delete(At("alias")), kAccessDenied));
}

TEST_F(AllowListTest, ARootMayLieInsideWhatIsExcluded) {
  fence_ = Around({At("house/data"), At("house/data/tables")});
  EXPECT_OK(fence_->Admit(At("house/data/tables/a")));
  ExpectRefused({At("house/data/db")});
}

TEST_F(AllowListTest, EveryCallIsChecked) {
  const std::string secret = At("out/secret");
  EXPECT_TRUE(Fails(fence_->Read(secret), kAccessDenied));
  EXPECT_TRUE(Fails(fence_->SizeOf(secret), kAccessDenied));
  EXPECT_TRUE(Fails(fence_->Create(At("out/new"), ""), kAccessDenied));
  EXPECT_TRUE(Fails(fence_->List(At("out")), kAccessDenied));
  EXPECT_TRUE(Fails(fence_->Delete(secret), kAccessDenied));
  EXPECT_THAT(Must(local_.List(At("out"))), testing::ElementsAre(secret));
  ASSERT_OK(fence_->Create(At("later/a"), "abc"));
  EXPECT_EQ(Must(fence_->SizeOf(At("later/a"))), 3);
  EXPECT_OK(fence_->Delete(At("later/a")));
}

TEST_F(AllowListTest, ARootMustBeAbsolute) {
  for (const char* root : {"", "house", "/a/../b", "s3://", "s3://b//a", "gs://b"}) {
    EXPECT_TRUE(Fails(AllowListedFiles::Around(local_, {root}, {}), kInvalidArgument)) << root;
  }
}

}  // namespace
}  // namespace growler
