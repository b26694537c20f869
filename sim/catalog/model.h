// What a catalog would answer if its operations came one at a time. This is the specification that
// the real catalog is held to, so it shares no code with it.
#pragma once

#include <compare>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "growler/result.h"
#include "sim/catalog/scenario.h"

namespace growler::sim {

// The writes that a table or a namespace holds. No two metadata files have the same marks.
using Marks = std::set<std::string>;

struct CatalogState {
  using Entries = std::map<std::string, Marks, std::less<>>;

  Entries namespaces;
  Entries tables;

  std::strong_ordering operator<=>(const CatalogState&) const = default;
};

struct Outcome {
  std::optional<ErrorCode> error;
  std::vector<std::string> values;  // The marks, or the names, that a success returned.

  bool operator==(const Outcome&) const = default;
};

// One call to the catalog.
struct CatalogEvent {
  Operation operation;
  std::string mark;                // What it adds, if it adds one.
  Marks base;                      // Of the file that a commit builds on, or that is registered.
  std::optional<Outcome> outcome;  // Empty if unknown.
};

struct CatalogModel {
  using State = CatalogState;
  using Event = CatalogEvent;

  // Performs the event, whatever outcome it records, and returns the right one.
  static Outcome Apply(State& state, const Event& event);

  static std::optional<State> After(const State& state, const Event& event);
};

}  // namespace growler::sim
