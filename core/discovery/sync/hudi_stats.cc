// Hudi stores no totals, so they are found by replaying what each commit wrote.
#include <algorithm>
#include <map>
#include <utility>

#include "core/discovery/hudi/hudi_timeline.h"
#include "core/discovery/sync/table_stats.h"

namespace growler::lake {
namespace {

// Bounded, so that no sum overflows short of eight million files of a terabyte.
std::int64_t StatOf(const Json& stat, const char* key) {
  return std::min(StatisticOf(MemberOf(stat, key)).value_or(0), std::int64_t{1} << 40);
}

struct LiveTotals {
  std::int64_t base_files = 0;
  std::int64_t base_bytes = 0;
  std::int64_t base_rows = 0;
  std::int64_t log_files = 0;
  std::int64_t log_bytes = 0;
  std::int64_t log_rows = 0;  // Inserts less deletes.

  void Subtract(const LiveTotals& other) {
    for (const auto part :
         {&LiveTotals::base_files, &LiveTotals::base_bytes, &LiveTotals::base_rows,
          &LiveTotals::log_files, &LiveTotals::log_bytes, &LiveTotals::log_rows}) {
      this->*part -= other.*part;
    }
  }
};

// The newest base file of a file id, and the log files that came after it.
struct FileSlice {
  LiveTotals totals;
  std::map<std::string, std::int64_t, std::less<>> log_sizes;
};

class HudiReplay {
 public:
  TableState Apply(std::int64_t time, const Json& commit) {
    for (const auto& [partition, stats] : MemberOf(commit, "partitionToWriteStats").items()) {
      for (const Json& stat : stats) Write(partition, stat);
    }
    for (const auto& [partition, ids] : MemberOf(commit, "partitionToReplaceFileIds").items()) {
      for (const Json& id : ids) Retire(slices_[{partition, std::string(AsText(id))}]);
    }
    return {time, std::string(AsText(MemberOf(commit, "operationType"))),
            live_.base_bytes + live_.log_bytes,
            std::max<std::int64_t>(0, live_.base_rows + live_.log_rows),
            live_.base_files + live_.log_files};
  }

  [[nodiscard]] const LiveTotals& live() const { return live_; }
  [[nodiscard]] const std::map<std::string, std::int64_t>& written() const { return written_; }

 private:
  void Retire(FileSlice& slice) { live_.Subtract(std::exchange(slice, {}).totals); }

  void Write(const std::string& partition, const Json& stat) {
    ++written_["files_written"];
    for (const auto& [name, key] : {std::pair{"records_written", "numWrites"},
                                    {"inserts", "numInserts"},
                                    {"updates", "numUpdateWrites"},
                                    {"deletes", "numDeletes"},
                                    {"bytes_written", "totalWriteBytes"}}) {
      written_[name] += StatOf(stat, key);
    }
    const std::string_view path = AsText(MemberOf(stat, "path"));
    if (path.empty()) return;
    FileSlice& slice = slices_[{partition, std::string(AsText(MemberOf(stat, "fileId")))}];
    const auto add = [&](std::int64_t LiveTotals::* part, std::int64_t amount) {
      slice.totals.*part += amount;
      live_.*part += amount;
    };
    const std::int64_t stated = StatOf(stat, "fileSizeInBytes");
    const std::int64_t size = stated > 0 ? stated : StatOf(stat, "totalWriteBytes");
    if (path.find(".log.", path.rfind('/') + 1) == std::string_view::npos) {
      Retire(slice);
      add(&LiveTotals::base_files, 1);
      add(&LiveTotals::base_bytes, size);
      add(&LiveTotals::base_rows, StatOf(stat, "numWrites"));
      return;
    }
    // Several commits may append to one log file, and each states its size so far.
    const auto [log, is_new] = slice.log_sizes.emplace(path, 0);
    add(&LiveTotals::log_files, is_new ? 1 : 0);
    add(&LiveTotals::log_bytes, size - std::exchange(log->second, size));
    add(&LiveTotals::log_rows, StatOf(stat, "numInserts") - StatOf(stat, "numDeletes"));
  }

  std::map<std::pair<std::string, std::string>, FileSlice> slices_;  // By partition and file id.
  LiveTotals live_;
  std::map<std::string, std::int64_t> written_;
};

std::set<std::string_view> TimesListedIn(const Received::Records& records, const char* key) {
  std::set<std::string_view> times;
  for (const auto& [name, record] : records) {
    for (const Json& time : MemberOf(record, key)) times.insert(AsText(time));
  }
  return times;
}

// Hudi rolls one of these back if it fails, and then runs it again under the same time.
bool IsTableService(const Json& commit) {
  const std::string_view operation = AsText(MemberOf(commit, "operationType"));
  return operation.ends_with("COMPACT") || operation == "CLUSTER";
}

// An instant's own file may have been read half written, and have come whole with the archive.
void AddProblems(const Received::Records& records, TableStats& stats) {
  for (const auto& [name, cause] : records) {
    if (!name.starts_with(kProblemRecord) || cause.is_null()) continue;
    const std::string file = name.substr(kProblemRecord.size());
    const std::optional<InstantFile> instant = ParseInstantFile(file);
    if (instant && records.contains(fmt::format("{}.{}", instant->time, instant->action))) continue;
    stats.warnings.push_back(fmt::format("cannot use {}: {}", file, AsText(cause)));
    stats.estimates.insert({"bytes", "records", "files"});
  }
}

bool LacksArchiveFile(const Received::Records& records) {
  std::set<std::int64_t> numbers;
  for (const auto& [name, record] : records) {
    if (!name.starts_with(kProblemRecord)) continue;
    const auto number = NumberOfArchiveFile(std::string_view(name).substr(kProblemRecord.size()));
    if (number) numbers.insert(*number);
  }
  return !numbers.empty() && *numbers.rbegin() > std::ssize(numbers);
}

// Each write names the commit whose file it follows, or has "null" there.
bool FollowsCommitBefore(std::string_view time, const Json& commit) {
  for (const Json& stats : MemberOf(commit, "partitionToWriteStats")) {
    for (const Json& stat : stats) {
      const std::string_view previous = AsText(MemberOf(stat, "prevCommit"));
      if (MillisOfInstant(previous) && previous < time) return true;
    }
  }
  return false;
}

// A table works without its archive, so that may have been deleted.
bool LacksEarlierCommits(const Received::Records& records) {
  std::string_view first;
  for (const auto& [name, record] : records) {
    const std::optional<InstantFile> instant = ParseInstantFile(name);
    if (!instant) continue;
    if (first.empty()) first = instant->time;
    if (FollowsCommitBefore(first, record)) return true;
  }
  return LacksArchiveFile(records);
}

}  // namespace

void AddHudiStats(const Received::Records& records, TableStats& stats) {
  AddProblems(records, stats);
  if (LacksEarlierCommits(records)) {
    stats.warnings.emplace_back("its timeline lacks earlier commits, so its totals may be low");
    stats.estimates.insert({"bytes", "records", "files"});
    stats.history_is_whole = false;
  }
  const auto rolled_back = TimesListedIn(records, "commitsRollback");
  const auto restored = TimesListedIn(records, "instantsToRollback");
  HudiReplay replay;
  TableState now = replay.Apply(0, Json());
  for (const auto& [name, record] : records) {
    const std::optional<InstantFile> instant = ParseInstantFile(name);
    if (!instant || !instant->action.ends_with("commit") || restored.contains(instant->time) ||
        (rolled_back.contains(instant->time) && !IsTableService(record)))
      continue;
    now = stats.history.emplace_back(
        replay.Apply(MillisOfInstant(instant->time).value_or(0), record));
    stats.last_commit = now.time;
    stats.details["last_instant"] = instant->time;
  }
  stats.bytes = now.bytes;
  stats.records = now.records;
  stats.files = now.files;
  const LiveTotals& live = replay.live();
  if (live.log_files > 0) stats.estimates.emplace("records");
  // By default an instant is in its writer's time zone, which is not recorded.
  if (stats.last_commit && MemberOf(records.at(kPropertiesRecord), "timezone") != "UTC")
    stats.estimates.emplace("last_commit");
  stats.details.update({{"commits", stats.history.size()},
                        {"base_files", live.base_files},
                        {"base_bytes", live.base_bytes},
                        {"base_rows", live.base_rows},
                        {"log_files", live.log_files},
                        {"log_bytes", live.log_bytes}});
  stats.details.update(Json(replay.written()));
}

}  // namespace growler::lake
