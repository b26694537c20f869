// How marks are named, and kept in properties.
#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <string_view>

namespace growler::sim {

// The writes that a table, a view or a namespace holds. No two files that were ever current have
// the same marks.
using Marks = std::set<std::string>;

inline constexpr std::string_view kMarkPrefix = "mark.";
// Ends the mark of a write that adds a snapshot.
inline constexpr char kAppendSign = '+';

// What a transaction leaves on its second table, so that unrelated tables never share a mark.
inline std::string SecondMark(const std::string& mark) { return "2nd-" + mark; }

inline std::string PropertyFor(std::string_view mark) {
  return std::string(kMarkPrefix).append(mark);
}

// Parsing the JSON would cost as much as the rest of the run.
inline Marks MarksInJson(std::string_view json) {
  const std::string opening = '"' + PropertyFor("");
  Marks marks;
  for (std::size_t at = json.find(opening); at != std::string_view::npos; at = json.find(opening)) {
    json.remove_prefix(at + opening.size());
    marks.emplace(json.substr(0, json.find('"')));
  }
  return marks;
}

}  // namespace growler::sim
