#include "core/lake/table/manifests.h"

#include <array>
#include <string>

#include <gtest/gtest.h>

#include "core/codec/avro.h"
#include "tests/core/lake/lake_fixture.h"

namespace growler::lake {
namespace {

constexpr SnapshotNumbers kThirdSnapshot{.id = 30, .sequence_number = 3};

// As JSON, with only the fields of those names.
std::string ReadBack(const std::string& file, const AvroNames& names) {
  return Must(RecordsInAvro(file, names)).dump();
}

// Written by the snapshot with that sequence number, and ten times that id.
FileRecord FileOf(const char* url, std::int64_t sequence_number, bool deletes = false) {
  return {.url = url,
          .deletes = deletes,
          .rows = sequence_number,
          .size = 100,
          .snapshot_id = 10 * sequence_number,
          .sequence_number = sequence_number};
}

TEST(ManifestsTest, AnEntrySaysWhatItsSnapshotDidWithTheFile) {
  const FilesByBucket live{{{}, {FileOf("kept", 2), FileOf("new", 3), FileOf("dead", 3, true)}}};
  const Manifest data = ManifestOf(false, live, {{{}, {FileOf("gone", 1)}}},
                                   LayoutById(TypeKind::kLong), kThirdSnapshot);
  EXPECT_EQ(ReadBack(data.bytes, {"data_file", "file_path"}),
            R"([{"data_file":{"file_path":"kept"}},{"data_file":{"file_path":"new"}},)"
            R"({"data_file":{"file_path":"gone"}}])");
  EXPECT_EQ(ReadBack(data.bytes, {"status"}), R"([{"status":0},{"status":1},{"status":2}])");
  EXPECT_EQ(ReadBack(data.bytes, {"snapshot_id"}),
            R"([{"snapshot_id":20},{"snapshot_id":30},{"snapshot_id":30}])");
  EXPECT_EQ((std::array{data.existing.rows, data.added.rows, data.removed.rows}),
            (std::array<std::int64_t, 3>{2, 3, 1}));
  EXPECT_EQ(data.min_sequence_number, 2);
}

TEST(ManifestsTest, AnEntryHasItsBucketAsItsPartition) {
  const Manifest deletes =
      ManifestOf(true, {{{.number = -20}, {FileOf("dead", 3, true)}}}, {},
                 LayoutById(TypeKind::kLong, {.bucket_step = 10}), kThirdSnapshot);
  EXPECT_EQ(ReadBack(deletes.bytes, {"data_file", "partition", kBucketField}),
            R"([{"data_file":{"partition":{"_bucket":-20}}}])");
}

TEST(ManifestsTest, BoundsFollowAKeyThatWasPromotedAndNeedAKey) {
  const auto manifest = [](const Layout& layout, std::string_view bound) {
    FileRecord file = FileOf("new", 3);
    file.lower = file.upper = bound;
    return ManifestOf(false, {{{}, {file}}}, {}, layout, kThirdSnapshot).bytes;
  };
  const Layout keyed = LayoutById(TypeKind::kLong);
  EXPECT_EQ(manifest(keyed, BytesOf(std::int32_t{-2})), manifest(keyed, BytesOf(std::int64_t{-2})));
  EXPECT_NE(manifest(keyed, BytesOf(std::int64_t{-2})), manifest(keyed, ""));
  const Layout keyless{{.append_only = true}, keyed.fields};
  EXPECT_EQ(manifest(keyless, "damaged"), manifest(keyless, ""));
}

TEST(ManifestsTest, TheListLeavesOutAnEmptyManifest) {
  const FilesByBucket live{{{}, {FileOf("new", 3)}}};
  const Layout layout = LayoutById(TypeKind::kLong);
  std::array manifests{ManifestOf(false, live, {}, layout, kThirdSnapshot),
                       ManifestOf(true, live, {}, layout, kThirdSnapshot)};
  manifests[0].url = "data.avro";
  const std::string list = ManifestListOf(manifests, kThirdSnapshot);
  EXPECT_EQ(ReadBack(list, {"manifest_path"}), R"([{"manifest_path":"data.avro"}])");
  EXPECT_EQ(ReadBack(list, {"added_rows_count"}), R"([{"added_rows_count":3}])");
  EXPECT_EQ(ReadBack(list, {"manifest_length"}),
            fmt::format(R"([{{"manifest_length":{}}}])", manifests[0].bytes.size()));
}

}  // namespace
}  // namespace growler::lake
