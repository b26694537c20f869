#include "core/discovery/hudi/hudi_records.h"

#include <algorithm>
#include <array>

#include "core/base/check.h"
#include "core/codec/avro.h"

namespace growler::lake {
namespace {

constexpr auto kArchivedParts = std::to_array<const char*>(
    {"hoodieCommitMetadata", "hoodieReplaceCommitMetadata", "hoodieRollbackMetadata"});

const AvroNames& WantedNames() {
  static const AvroNames kNames = [] {
    AvroNames names{"commitTime",
                    "actionType",
                    "actionState",
                    "operationType",
                    "partitionToWriteStats",
                    "partitionToReplaceFileIds",
                    "fileId",
                    "path",
                    "prevCommit",
                    "numWrites",
                    "numInserts",
                    "numUpdateWrites",
                    "numDeletes",
                    "totalWriteBytes",
                    "fileSizeInBytes",
                    "commitsRollback",
                    "instantsToRollback"};
    names.insert(kArchivedParts.begin(), kArchivedParts.end());
    return names;
  }();
  return kNames;
}

void KeepWanted(Json& object) {
  if (!object.is_object()) return;
  std::erase_if(object.get_ref<Json::object_t&>(),
                [](const auto& member) { return !WantedNames().contains(member.first); });
}

// Once it has run past the end it is broken, and gives only zeros.
class BigEndianInput {
 public:
  explicit BigEndianInput(std::string_view bytes) : rest_(bytes) {}

  [[nodiscard]] bool broken() const { return broken_; }

  std::string_view Take(std::uint64_t size) {
    broken_ |= size > rest_.size();
    const std::string_view taken = rest_.substr(0, broken_ ? 0 : size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::uint64_t Number(std::size_t size) {
    std::uint64_t number = 0;
    for (const char byte : Take(size)) number = number << 8 | static_cast<std::uint8_t>(byte);
    return number;
  }

  std::string_view Sized(std::size_t size_bytes) { return Take(Number(size_bytes)); }

 private:
  std::string_view rest_;
  bool broken_ = false;
};

Result<Json> EntriesInBlock(std::string_view bytes) {
  constexpr std::uint64_t kAvroBlock = 3;
  constexpr std::uint64_t kSchemaKey = 2;
  BigEndianInput block(bytes);
  block.Number(4);  // The version of the format.
  if (block.Number(4) != kAvroBlock && !block.broken()) return Json::array();
  std::string_view schema;
  for (std::uint64_t headers = block.Number(4); headers > 0 && !block.broken(); --headers) {
    const std::uint64_t key = block.Number(4);
    const std::string_view text = block.Sized(4);
    if (key == kSchemaKey) schema = text;
  }
  BigEndianInput content(block.Sized(8));
  content.Number(4);  // The version of the content.
  std::vector<std::string_view> datums;
  for (std::uint64_t count = content.Number(4); count > 0 && !content.broken(); --count)
    datums.push_back(content.Sized(4));
  if (content.broken()) return BadArgument("One of its blocks is damaged");
  return DecodeAvro(schema, datums, WantedNames());
}

}  // namespace

bool AffectsStats(std::string_view action) {
  return action.ends_with("commit") || action == "rollback" || action == "restore";
}

Result<Json> ParseHudiMetadata(std::string_view bytes) {
  if (bytes.empty()) return Json::object();
  if (bytes.starts_with("Obj\x01")) {
    GROWLER_ASSIGN_OR_RETURN(Json records, RecordsInAvro(bytes, WantedNames()));
    if (records.size() != 1) return BadArgument("It does not hold one record");
    return std::move(records.front());
  }
  GROWLER_ASSIGN_OR_RETURN(Json json, ParseJson(bytes));
  if (!json.is_object()) return BadArgument("It is not a JSON object");
  KeepWanted(json);
  for (Json& stats : json["partitionToWriteStats"]) {
    for (Json& stat : stats) KeepWanted(stat);
  }
  return json;
}

Status ParseHudiArchive(std::string_view bytes, std::vector<HudiRecord>& records) {
  constexpr std::string_view kMagic = "#HUDI#";

  while (!bytes.empty()) {
    BigEndianInput input(bytes);
    const bool has_magic = input.Take(kMagic.size()) == kMagic;
    const std::string_view block = input.Sized(8);
    if (!has_magic) return BadArgument("It is not a log of Hudi's blocks");
    if (input.broken()) return BadArgument("It is cut short, or was still being written");
    bytes.remove_prefix(kMagic.size() + 8 + block.size());
    GROWLER_ASSIGN_OR_RETURN(const Json entries, EntriesInBlock(block));
    for (const Json& entry : entries) {
      const std::string_view state = AsText(MemberOf(entry, "actionState"));
      HudiRecord record{std::string(AsText(MemberOf(entry, "commitTime"))),
                        std::string(AsText(MemberOf(entry, "actionType"))), Json::object()};
      if (!(state.empty() || state == "COMPLETED") || !AffectsStats(record.action)) continue;
      for (const char* part : kArchivedParts) {
        if (MemberOf(entry, part).is_object()) record.metadata = entry.at(part);
      }
      records.push_back(std::move(record));
    }
  }
  return {};
}

Status ParseHudiHistory(std::string_view bytes, RowFormat& parquet,
                        std::vector<HudiRecord>& records) {
  const std::array<Field, 3> fields{{{1, "instantTime", {TypeKind::kString}},
                                     {2, "action", {TypeKind::kString}},
                                     {3, "metadata", {TypeKind::kBinary}}}};
  GROWLER_ASSIGN_OR_RETURN(const Rows rows, parquet.Decode(bytes, fields, {}));

  for (std::size_t i = 0; i < rows.size(); ++i) {
    std::string_view row = rows[i];
    HudiRecord record{std::string(TakeCell(row).value_or("")),
                      std::string(TakeCell(row).value_or(""))};
    if (!AffectsStats(record.action)) continue;
    GROWLER_ASSIGN_OR_RETURN(record.metadata, ParseHudiMetadata(TakeCell(row).value_or("")));
    records.push_back(std::move(record));
  }
  return {};
}

}  // namespace growler::lake
