// Searches and findings as text, for people and for scripts.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "sim/search/driver.h"

namespace growler::sim {

// A search, with the runs that it shows. All must outlive it.
struct SearchReport {
  std::span<const Workload> workloads;
  const SearchOptions& options;
  const SearchResult& result;
  std::span<const Finding> findings;
  std::span<const Finding> samples;
  std::string scope;  // Which scenarios an exhaustive search took, as in " of up to 2 actors".

  // The samples and the findings. Unless a violation ended the search, then a summary.
  [[nodiscard]] std::string Text() const;
  [[nodiscard]] std::string Json() const;
  // The last lines of that summary.
  [[nodiscard]] std::string Conclusion() const;
};

// "clean", "violation", "inconclusive" or "error".
std::string_view NameOf(Verdict::Kind kind);
nlohmann::ordered_json JsonOf(const Finding& finding);
// With a line break at its end.
std::string JsonText(const nlohmann::ordered_json& json, int indent = 2);

// The verdict of one command, such as "race", as one test case.
struct JunitCase {
  std::string_view command;
  std::string name;
  Verdict::Kind kind;
  std::string text;
  double seconds;

  [[nodiscard]] std::string Xml() const;
};

}  // namespace growler::sim
