#include "sim/runtime/violation.h"

#include <set>
#include <string_view>
#include <utility>

#include <fmt/format.h>

namespace growler::sim {

std::optional<Violation> CheckEnding(const Log& log) {
  if (log.exception) {
    const auto& [step, what] = *log.exception;
    return Violation{"no actor throws",
                     {fmt::format("{} threw: {}", log.actors[log.steps[step].actor], what)},
                     step};
  }
  if (log.finished) return std::nullopt;
  std::set<std::string_view> busy;
  for (std::size_t i = log.steps.size() / 2; i < log.steps.size(); ++i) {
    busy.insert(log.actors[log.steps[i].actor]);
  }
  std::vector<std::string> lines{fmt::format("After {} steps, {} had still not finished.",
                                             log.steps.size(), fmt::join(busy, " and "))};
  if (log.steps[log.steps.size() / 2].at == log.steps.back().at) {
    lines.emplace_back("No time was passing: the clock moves only when an actor sleeps.");
  }
  return Violation{kProgressCheck, std::move(lines), LastEventfulStep(log)};
}

std::size_t LastEventfulStep(const Log& log) {
  std::size_t last = 0;
  for (std::size_t i = 0; i < log.steps.size(); ++i) {
    if (log.steps[i].wrote || !log.steps[i].anomalies.empty()) last = i;
  }
  return last;
}

}  // namespace growler::sim
