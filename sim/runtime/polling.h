// Telling an actor that waits for another from one that gets on with its work.
#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "sim/runtime/log.h"

namespace growler::sim {

// How long one actor may run while another stands still. Both bounds are only guesses, which
// exhaustive search puts to the test: see search/probe.h.
struct PollBounds {
  std::size_t max_polls = 3;    // Repeats of one request.
  std::size_t max_steps = 200;  // Steps of any kind.

  // Makes room for an actor that ended a loop by itself after so many repeats and steps.
  void Allow(std::size_t polls, std::size_t steps);
  // Makes room for all that the actors of a finished run did, one after another.
  void AllowSerialRun(const Log& log);
};

// What one actor has asked since the state last changed. To ask any of that again is a poll, which
// can tell it nothing new. To ask anything else is progress.
class PollTracker {
 public:
  // These are for the step under way, and set its `polls`. Requests that differ only in what cannot
  // change their reply must have one `request_key`. `answer` is as for NoteAnswer.
  void Note(Log& log, std::string_view request_key, std::string_view answer);
  // A sleep is never progress.
  void NoteSleep(Log& log);
  void NoteClock(Log& log);
  // For a write too: the request and its reply, in words that are the same in any run.
  void NoteAnswer(std::string_view answer);

  // The steps that have repeated its latest request since it made progress, if that was a poll.
  [[nodiscard]] std::span<const std::size_t> Polls(const Log& log) const;
  // A hash of all that it has been told, however often. That decides whether it will give up.
  [[nodiscard]] std::uint64_t knowledge() const { return knowledge_; }
  // Whether its loop reads the clock, and so may have a deadline.
  [[nodiscard]] bool watches_clock() const { return watches_clock_; }

 private:
  using Steps = std::vector<std::size_t>;  // The steps that repeated one request.

  void ForgetIfChanged(const Log& log);
  void AddPoll(Log& log, Steps& polls);

  std::size_t changes_ = 0;  // The log's, when it began to ask these.
  std::unordered_map<std::size_t, Steps> asked_;
  Steps sleeps_;
  std::vector<Steps*> repeated_;  // Since it made progress.
  const Steps* latest_ = nullptr;
  bool watches_clock_ = false;
  std::set<std::size_t> answers_;  // Their hashes.
  std::uint64_t knowledge_ = 0;
};

}  // namespace growler::sim
