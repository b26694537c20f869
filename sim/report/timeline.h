// One run in words, for a terminal or a page.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/report/call_text.h"
#include "sim/runtime/log.h"
#include "sim/runtime/violation.h"

namespace growler::sim {

struct Timeline {
  struct Row {
    std::string name;
    std::optional<std::string> contents;  // Empty if it was deleted.
    bool expired = false;
  };

  struct Entry {
    ActorId actor;
    std::string operation;  // The one that begins here, if any.
    std::vector<CallLine> call;
    std::vector<std::string> faults;
    std::vector<Row> changes;
    std::string result;    // Of the operation that ends here, if any.
    std::string interval;  // What comes before it, such as the time that passes.
    bool folded = false;   // It is not shown, and a later step's interval counts it.
  };

  std::string title;
  std::vector<std::string> explanation;
  std::vector<std::string> notes;  // What was run, and how to run it again.
  std::vector<std::string> actors;
  std::vector<Row> before;
  std::vector<Entry> entries;
  std::optional<std::size_t> marked;
  std::size_t steps_left_out = 0;  // From the end of a run that does not finish.
};

// What a workload's operations were, and what they returned.
struct OperationWords {
  std::function<std::string(OperationId)> operation;
  std::function<std::string(OperationId)> result;
};

// The log must be detailed.
Timeline TimelineOf(const Log& log, const std::optional<Violation>& violation,
                    Vocabulary vocabulary, const OperationWords& words = {});

// The explanation, in at most ten lines, and then the steps.
std::string ToText(const Timeline& timeline);
// A page that needs no other file, and no script.
std::string ToPage(const Timeline& timeline);

// What a moment says, without its number and its actor.
std::vector<std::string> LinesOf(const Timeline::Entry& entry);

// "1 step", "2 steps".
std::string Counted(std::uint64_t count, std::string_view noun);

}  // namespace growler::sim
