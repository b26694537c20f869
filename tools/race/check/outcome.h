// What a run leaves behind, in a form in which two runs can be compared though their ids differ.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "tools/race/run/execution.h"

namespace growler::race {

// An exit status, a table, an item, an object, a file, one plain value in an item, or a line of
// text.
struct Fact {
  std::optional<std::size_t> actor;
  std::string item;  // The text of the fact that says that its item or file exists.
  std::string text;
  std::string shape;  // The text, with its ids and times blanked.
  std::vector<std::string> ids;
  std::vector<std::string> times;
};

// Its texts are without ids and numbers.
struct WayOfFailing {
  std::size_t actor;
  std::string gist;    // The exit status, the standard output and the message.
  std::string errors;  // The standard error, without the frames of stack traces.

  auto operator<=>(const WayOfFailing&) const = default;
};

struct Outcome {
  std::vector<Fact> facts;
  std::set<WayOfFailing> failures;
  // New folders, and new files and objects with an id in their names, which a loser may leave
  // behind. Each name and a hash of the contents, blanked.
  std::multiset<std::pair<std::string, std::size_t>> leftovers;
  std::vector<Fact> leftover_facts;  // Which of their ids are equal shows only here.
  // All that the run wrote, in order, by the shape of the fact and the time's place in it.
  std::map<std::pair<std::string, std::size_t>, std::vector<std::string>> written_times;
  Time began;  // The actors read their clocks between these two.
  Time ended;
};

// The ids in `constants`, which are the set-up's, stand for themselves.
Outcome OutcomeOf(Worker& worker, const Run& run, const Normalizer& normalizer,
                  const std::set<std::string>& constants);

}  // namespace growler::race
