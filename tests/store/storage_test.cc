// The contract of Storage, and what a data directory adds to it.

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <thread>

#include "growler/database.h"
#include "tests/support/back_ends.h"
#include "tests/support/random_values.h"

namespace growler {
namespace {

namespace fs = std::filesystem;
using Entries = std::vector<std::pair<std::string, std::string>>;
using Model = std::map<std::string, std::string>;

const KeyRange kEverything{"", std::string(8, '\xff')};

Entries Read(const StorageReader& reader, const KeyRange& range,
             Direction direction = Direction::kForward, std::size_t limit = SIZE_MAX) {
  Entries entries;
  EXPECT_OK(reader.Scan(range, direction, [&](std::string_view key, std::string_view value) {
    entries.emplace_back(key, value);
    return entries.size() < limit;
  }));
  return entries;
}

void Put(Storage& storage, const Entries& entries) {
  WriteBatch batch;
  for (const auto& [key, value] : entries) batch.Put(key, value);
  EXPECT_OK(storage.Write(std::move(batch)));
}

WriteBatch RandomBatch(SplitMix& random, Model& model) {
  WriteBatch batch;
  for (std::uint64_t i = random.Below(8); i > 0; --i) {
    const std::string key = RandomBinary(random).bytes;
    const std::string other = RandomBinary(random).bytes;
    const std::uint64_t kind = random.Below(40);
    if (kind == 0) {
      batch.DeleteRange({key, other});
      std::erase_if(model,
                    [&](const auto& entry) { return key <= entry.first && entry.first < other; });
    } else if (kind < 10) {
      batch.Delete(key);
      model.erase(key);
    } else {
      batch.Put(key, model[key] = other.substr(1));
    }
  }
  return batch;
}

void ExpectSame(const StorageReader& reader, const Model& model, SplitMix& random) {
  const KeyRange range{RandomBinary(random).bytes, RandomBinary(random).bytes};
  const auto found = model.find(range.begin);
  ASSERT_EQ(Must(reader.Get(range.begin)),
            found == model.end() ? std::nullopt : std::optional(found->second));
  ASSERT_EQ(Read(reader, kEverything), Entries(model.begin(), model.end()));

  Entries expected(model.begin(), model.end());
  std::erase_if(expected, [&range](const auto& entry) { return !range.Contains(entry.first); });
  ASSERT_EQ(Read(reader, range), expected);
  std::ranges::reverse(expected);
  expected.resize(std::min<std::size_t>(expected.size(), 5));
  ASSERT_EQ(Read(reader, range, Direction::kBackward, 5), expected);
}

class StorageTest : public BackEndTest {};
ON_BOTH_BACK_ENDS(StorageTest);

TEST_P(StorageTest, BehavesAsASortedMapAndSnapshotsAsItsCopies) {
  SplitMix random(8);
  Model model;
  Model model_then;
  auto snapshot = storage().Snapshot();
  for (int i = 0; i < 1000 && !HasFailure(); ++i) {
    ASSERT_OK(storage().Write(RandomBatch(random, model)));
    ExpectSame(storage(), model, random);
    ExpectSame(*snapshot, model_then, random);
    if (i % 50 != 0) continue;
    snapshot = storage().Snapshot();
    model_then = model;
  }
}

TEST_P(StorageTest, AScanDoesNotSeeWhatItsVisitorWrites) {
  Put(storage(), {{"a", ""}, {"c", ""}});
  std::string seen;
  ASSERT_OK(storage().Scan(kEverything, Direction::kForward, [&](std::string_view key, auto) {
    seen += key;
    Put(storage(), {{"b", ""}, {"d", ""}});
    return true;
  }));
  EXPECT_EQ(seen, "ac");
}

TEST_P(StorageTest, ABatchIsSeenWholeOrNotAtAll) {
  Put(storage(), {{"a", ""}, {"z", ""}});
  const auto write_and_read = [this](const std::string& writer) {
    for (int i = 0; i < 2000; ++i) {
      const std::string value = writer + std::to_string(i);
      Put(storage(), {{"a", value}, {"z", value}});
      const Entries entries = Read(storage(), kEverything);
      ASSERT_EQ(entries.front().second, entries.back().second);
    }
  };
  const std::jthread other(write_and_read, "other");
  write_and_read("main");
}

TEST(KeyRange, APrefixEndsAfterItsLastKey) {
  EXPECT_EQ(KeyRange::WithPrefix("ab").end, "ac");
  EXPECT_EQ(KeyRange::WithPrefix("a\xff\xff").end, "b");
}

TEST(MemoryStorage, AForkAndItsOriginGoTheirOwnWays) {
  MemoryStorage origin;
  Put(origin, {{"a", "1"}});
  const MemoryStorage::State saved = origin.Save();
  MemoryStorage fork(saved);
  Put(fork, {{"b", "2"}});
  Put(origin, {{"a", "3"}});
  EXPECT_EQ(Read(fork, kEverything), (Entries{{"a", "1"}, {"b", "2"}}));
  origin.Restore(saved);
  EXPECT_EQ(Read(origin, kEverything), (Entries{{"a", "1"}}));
}

class DataDirectoryTest : public testing::Test {
 protected:
  Result<std::unique_ptr<Storage>> Open() { return OpenRocksDbStorage(path_, /*sync=*/true); }

  std::map<fs::path, fs::file_time_type> Files() {
    std::map<fs::path, fs::file_time_type> files;
    for (const auto& entry : fs::recursive_directory_iterator(path_))
      files[entry.path()] = entry.last_write_time();
    return files;
  }

  void ExpectRefusedUntouched(const char* cause) {
    const auto before = Files();
    EXPECT_TRUE(Fails(Open(), ErrorCode::kIo, cause));
    EXPECT_EQ(Files(), before);
  }

  TemporaryDirectory parent_;
  fs::path path_ = fs::path(parent_.path()) / "new" / "data";
};

TEST_F(DataDirectoryTest, KeepsItsContentsWhenReopened) {
  Put(*Must(Open()), {{"a", "1"}});
  EXPECT_EQ(Must(Must(Open())->Get("a")), "1");
}

TEST_F(DataDirectoryTest, HasOneOwnerAtATime) {
  const auto owner = Must(Open());
  EXPECT_TRUE(Fails(Open(), ErrorCode::kIo, "locked"));
  EXPECT_TRUE(Fails(Database::Open({.directory = path_}), ErrorCode::kIo, "locked"));
}

TEST_F(DataDirectoryTest, IsRefusedUntouchedUnlessItsFormatIsKnown) {
  ASSERT_OK(Open());
  std::ofstream(path_ / "GROWLER_FORMAT") << "2\n";
  ExpectRefusedUntouched("it is in format 2");
  std::ofstream(path_ / "GROWLER_FORMAT") << "";
  ExpectRefusedUntouched("no format number");
  fs::remove(path_ / "GROWLER_FORMAT");
  ExpectRefusedUntouched("no GROWLER_FORMAT file");
}

TEST_F(DataDirectoryTest, CannotBeAFile) {
  path_ = fs::path(parent_.path()) / "file";
  std::ofstream(path_) << "text";
  EXPECT_TRUE(Fails(Open(), ErrorCode::kIo, "Not a directory"));
}

}  // namespace
}  // namespace growler
