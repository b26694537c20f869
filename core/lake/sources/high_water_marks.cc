#include "core/lake/sources/high_water_marks.h"

#include <algorithm>
#include <array>
#include <set>
#include <span>

#include <fmt/format.h>

#include "core/base/check.h"

namespace growler::lake {
namespace {

constexpr std::string_view kMarkPrefix = "log ";

// A mark's name is that of its source table, a line break, its server's, a slash and its log's.
std::string_view UpToTable(std::string_view mark) { return mark.substr(0, mark.find('\n')); }

std::string_view UpToServer(std::string_view mark) {
  return mark.substr(0, mark.find('/', mark.find('\n')));
}

std::string NameOfMark(const Origin& origin) {
  return fmt::format("{}{}\t{}\n{}", kMarkPrefix, origin.shard.database, origin.shard.table,
                     origin.log);
}

}  // namespace

void HighWaterMarks::Recall(const Origin& origin) {
  std::deque<LogPosition>& recent = MarkOf(origin).recent;
  if (origin.position && (recent.empty() || *origin.position > recent.back()))
    recent.push_back(*origin.position);
}

void HighWaterMarks::Forget() {
  for (auto& [name, mark] : marks_) mark.recent.clear();
}

Status HighWaterMarks::Load(const SourceOffsets& positions) {
  for (auto& [name, mark] : marks_) {
    mark.taken = false;
    mark.position.reset();
    mark.latest_time = 0;
  }
  for (const auto& [name, text] : positions) {
    if (!name.starts_with(kMarkPrefix)) continue;
    Mark& mark = marks_[name];
    mark.taken = true;
    if (text.empty()) continue;
    constexpr std::size_t kParts = std::tuple_size_v<LogPosition>;
    std::array<std::uint64_t, 1 + (2 * kParts)> numbers{};
    GROWLER_RETURN_IF_ERROR(ParsePosition(name, text, numbers));
    mark.latest_time = numbers[0];
    std::ranges::copy(std::span(numbers).subspan(1, kParts), mark.position.emplace().begin());
    std::ranges::copy(std::span(numbers).last(kParts), mark.first.begin());
  }
  for (auto& [name, mark] : marks_) {
    std::deque<LogPosition>& recent = mark.recent;
    while (!recent.empty() && recent.back() > mark.position) recent.pop_back();
    if (recent.empty() || recent.back() != mark.position) {
      recent.clear();
      if (mark.position) recent.push_back(*mark.position);
    }
    while (recent.size() > 1 + (kMaxRecent / marks_.size())) recent.pop_front();
  }
  return {};
}

void HighWaterMarks::Save(SourceOffsets& positions) const {
  for (const auto& [name, mark] : marks_) {
    if (!mark.taken) continue;
    positions[name] = mark.position
                          ? fmt::format("{} {} {}", mark.latest_time,
                                        fmt::join(*mark.position, " "), fmt::join(mark.first, " "))
                          : "";
  }
}

HighWaterMarks::Mark& HighWaterMarks::MarkOf(const Origin& origin) {
  if (judged_ == nullptr || origin.shard != judged_origin_.shard ||
      origin.log != judged_origin_.log) {
    judged_ = &marks_[NameOfMark(origin)];
    judged_origin_ = origin;
  }
  return *judged_;
}

HighWaterMarks::Verdict HighWaterMarks::Classify(const Origin& origin) {
  const Mark& mark = MarkOf(origin);
  if (!origin.position || origin.position > mark.position) return Verdict::kNew;
  if (origin.position == mark.position) return Verdict::kAtMark;
  const bool unseen =
      *origin.position < mark.first || (*origin.position > mark.recent.front() &&
                                        !std::ranges::binary_search(mark.recent, *origin.position));
  return unseen || origin.time > mark.latest_time ? Verdict::kOutOfOrder : Verdict::kRepeat;
}

void HighWaterMarks::Advance(const Origin& origin) {
  Mark& mark = *judged_;
  mark.taken = true;
  mark.latest_time = std::max(mark.latest_time, origin.time);
  if (origin.position <= mark.position) return;
  if (!mark.position) mark.first = *origin.position;
  mark.position = origin.position;
  mark.recent.push_back(*origin.position);
}

std::size_t HighWaterMarks::source_tables() const {
  std::set<std::string_view> tables;
  for (const auto& [name, mark] : marks_) {
    if (mark.taken || &mark == judged_) tables.insert(UpToTable(name));
  }
  return tables.size();
}

bool HighWaterMarks::IsFromNewServer() const {
  if (judged_->taken) return false;
  const std::string own = NameOfMark(judged_origin_);
  bool has_others = false;
  for (auto mark = marks_.lower_bound(UpToTable(own));
       mark != marks_.end() && mark->first.starts_with(UpToTable(own)); ++mark) {
    if (!mark->second.taken) continue;
    if (UpToServer(mark->first) == UpToServer(own)) return false;
    has_others |= UpToTable(mark->first) == UpToTable(own);
  }
  return has_others;
}

bool HighWaterMarks::HasNamesakes() const {
  std::set<std::string_view> on_servers;
  for (const auto& [name, mark] : marks_) {
    if (mark.taken) on_servers.insert(UpToServer(name));
  }
  return on_servers.size() > source_tables();
}

}  // namespace growler::lake
