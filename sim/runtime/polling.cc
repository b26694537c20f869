#include "sim/runtime/polling.h"

#include <algorithm>

namespace growler::sim {

void PollBounds::Allow(std::size_t polls, std::size_t steps) {
  max_polls = std::max(max_polls, polls + 1);
  max_steps = std::max(max_steps, steps + PollBounds().max_steps);
}

void PollBounds::AllowSerialRun(const Log& log) {
  for (const Step& step : log.steps) Allow(step.polls, log.steps.size());
}

void PollTracker::Note(Log& log, std::string_view request_key, std::string_view answer) {
  NoteAnswer(answer);
  ForgetIfChanged(log);
  const auto [entry, is_new] = asked_.try_emplace(std::hash<std::string_view>()(request_key));
  if (!is_new) {
    AddPoll(log, entry->second);
    return;
  }
  for (Steps* polls : repeated_) polls->clear();
  repeated_.clear();
  latest_ = nullptr;
  watches_clock_ = false;
}

void PollTracker::NoteSleep(Log& log) {
  ForgetIfChanged(log);
  AddPoll(log, sleeps_);
}

void PollTracker::NoteClock(Log& log) {
  Note(log, "clock", "");
  watches_clock_ = latest_ != nullptr;
}

void PollTracker::NoteAnswer(std::string_view answer) {
  const std::size_t hash = std::hash<std::string_view>()(answer);
  if (answers_.insert(hash).second) knowledge_ += hash;
}

std::span<const std::size_t> PollTracker::Polls(const Log& log) const {
  if (changes_ != log.changes || latest_ == nullptr) return {};
  return *latest_;
}

void PollTracker::ForgetIfChanged(const Log& log) {
  if (changes_ == log.changes) return;
  asked_.clear();
  sleeps_.clear();
  repeated_.clear();
  latest_ = nullptr;
  watches_clock_ = false;
  changes_ = log.changes;
}

void PollTracker::AddPoll(Log& log, Steps& polls) {
  if (polls.empty()) repeated_.push_back(&polls);
  polls.push_back(log.steps.size() - 1);
  latest_ = &polls;
  log.steps.back().polls = polls.size();
}

}  // namespace growler::sim
