#include "tools/race/report.h"

#include <algorithm>
#include <array>
#include <set>

#include <boost/property_tree/detail/xml_parser_utils.hpp>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "tools/race/run/quoting.h"

namespace growler::race {

namespace {

const char* NameOf(Verdict::Kind kind) {
  return std::array{"clean", "violation", "inconclusive", "error"}.at(
      static_cast<std::size_t>(kind));
}

// A long item is spelled out once. The page has room for it each time.
sim::Timeline Abridged(sim::Timeline timeline) {
  constexpr std::size_t kShortItem = 40;
  std::set<std::string> shown;
  for (const sim::Timeline::Row& row : timeline.before) shown.insert(row.contents.value());
  for (sim::Timeline::Entry& entry : timeline.entries) {
    for (auto& [request, reply] : entry.call) {
      if (reply.size() > kShortItem && shown.contains(reply)) reply = "{as shown above}";
    }
    for (auto& [name, contents] : entry.changes) {
      if (!contents || contents->size() <= kShortItem) continue;
      shown.insert(*contents);
      const auto sent_it = [&item = *contents](const sim::CallLine& result) {
        return result.request.find(item) != std::string::npos;
      };
      if (std::ranges::any_of(entry.call, sent_it)) contents = "{as sent}";
    }
  }
  return timeline;
}

}  // namespace

std::string TextReport(const Verdict& verdict) {
  if (verdict.timeline) return ToText(Abridged(*verdict.timeline));
  return fmt::format("{}\n", fmt::join(verdict.summary, "\n"));
}

std::string JsonReport(const Verdict& verdict, const std::string& trace, const std::string& page) {
  using Json = nlohmann::ordered_json;
  const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  const Json report{{"verdict", NameOf(verdict.kind)},
                    {"schedules", verdict.schedules},
                    {"check", or_null(verdict.check)},
                    {"serial_oracle", verdict.by_oracle},
                    {"never_succeeded", verdict.never_succeeded},
                    {"causes", verdict.causes},
                    {"text", TextReport(verdict)},
                    {"trace", or_null(trace)},
                    {"report", or_null(page)},
                    {"seconds", verdict.seconds},
                    {"search_seconds", verdict.search_seconds},
                    {"own_seconds", verdict.own_seconds}};
  return report.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string JunitReport(const Verdict& verdict, const std::string& name) {
  using enum Verdict::Kind;
  const auto escaped = boost::property_tree::xml_parser::encode_char_entities<std::string>;
  // A CI system would pass a skipped test.
  constexpr std::array kElements{"system-out", "failure", "error", "error"};
  const std::string text = TextReport(verdict);
  const std::string message = verdict.kind == kClean
                                  ? ""
                                  : fmt::format(R"( type="{}" message="{}")", NameOf(verdict.kind),
                                                escaped(text.substr(0, text.find('\n'))));
  return fmt::format(
      R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
<testsuite name="growler race" tests="1" failures="{0:d}" errors="{1:d}" time="{2:.3f}">
<testcase classname="growler.race" name="{3}" time="{2:.3f}">
<{4}{5}>{6}</{4}>
</testcase>
</testsuite>
</testsuites>
)",
      verdict.kind == kViolation, verdict.kind == kError || verdict.kind == kInconclusive,
      verdict.seconds, escaped(Printable(name)),
      kElements.at(static_cast<std::size_t>(verdict.kind)), message, escaped(text));
}

}  // namespace growler::race
