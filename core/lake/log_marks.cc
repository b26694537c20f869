#include "core/lake/log_marks.h"

#include <algorithm>
#include <set>
#include <sstream>

#include <fmt/format.h>

namespace growler::lake {
namespace {

constexpr std::string_view kMarkPrefix = "log ";
constexpr std::size_t kMaxRecent = 500'000;  // In all marks together.

}  // namespace

void LogMarks::Load(const Positions& positions) {
  for (auto& [name, mark] : marks_) {
    mark.taken = false;
    mark.position.reset();
    mark.latest_time = 0;
  }
  for (const auto& [name, text] : positions) {
    if (!name.starts_with(kMarkPrefix)) continue;
    Mark& mark = marks_[name];
    mark.taken = true;
    std::istringstream numbers(text);
    if (!(numbers >> mark.latest_time)) continue;
    for (std::uint64_t& number : mark.position.emplace()) numbers >> number;
  }
  for (auto& [name, mark] : marks_) {
    std::deque<LogPosition>& recent = mark.recent;
    while (!recent.empty() && recent.back() > mark.position) recent.pop_back();
    if (recent.empty() || recent.back() != mark.position) {
      recent.clear();
      mark.recent_are_all = !mark.position;
      if (mark.position) recent.push_back(*mark.position);
    }
    for (; recent.size() > 1 + (kMaxRecent / marks_.size()); recent.pop_front())
      mark.recent_are_all = false;
  }
}

void LogMarks::Save(Positions& positions) const {
  for (const auto& [name, mark] : marks_) {
    if (!mark.taken) continue;
    positions[name] =
        mark.position ? fmt::format("{} {}", mark.latest_time, fmt::join(*mark.position, " ")) : "";
  }
}

LogMarks::Verdict LogMarks::Judge(const Origin& origin) {
  if (judged_ == nullptr || origin.shard != judged_origin_.shard ||
      origin.log != judged_origin_.log) {
    judged_ = &marks_[fmt::format("{}{}\t{}\n{}", kMarkPrefix, origin.shard.database,
                                  origin.shard.table, origin.log)];
    judged_origin_ = origin;
  }
  Mark& mark = *judged_;
  if (!mark.taken) mark.recent_are_all = true;
  if (!origin.position || origin.position > mark.position) return Verdict::kNew;
  if (origin.position == mark.position) return Verdict::kAtMark;
  const bool would_be_recent = mark.recent_are_all || *origin.position > mark.recent.front();
  const bool unseen = would_be_recent && !std::ranges::binary_search(mark.recent, *origin.position);
  return unseen || origin.time > mark.latest_time ? Verdict::kOutOfOrder : Verdict::kRepeat;
}

void LogMarks::Advance(const Origin& origin) {
  Mark& mark = *judged_;
  mark.taken = true;
  mark.latest_time = std::max(mark.latest_time, origin.time);
  if (origin.position <= mark.position) return;
  mark.position = origin.position;
  mark.recent.push_back(*origin.position);
}

std::size_t LogMarks::source_tables() const {
  std::set<std::string_view> tables;
  for (const auto& [name, mark] : marks_) {
    if (mark.taken || &mark == judged_)
      tables.insert(std::string_view(name).substr(0, name.find('\n')));
  }
  return tables.size();
}

}  // namespace growler::lake
