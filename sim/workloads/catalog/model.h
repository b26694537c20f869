// What a catalog would answer if its operations came one at a time. This is the specification that
// the real catalog is held to, so it shares no code with it.
#pragma once

#include <compare>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "growler/result.h"
#include "sim/workloads/catalog/marks.h"
#include "sim/workloads/catalog/scenario.h"

namespace growler::sim {

struct CatalogState {
  using Entries = std::map<std::string, Marks, std::less<>>;

  Entries namespaces;
  Entries tables;
  Entries views;

  std::strong_ordering operator<=>(const CatalogState&) const = default;
};

struct Outcome {
  std::optional<ErrorCode> error;
  std::vector<std::string> values;  // The marks, or the names, that a success returned.

  // An error that says nothing about the catalog, except that the operation did not change it.
  [[nodiscard]] bool gave_up() const;
  bool operator==(const Outcome&) const = default;
};

// One call to the catalog.
struct CatalogEvent {
  Operation operation;
  std::size_t position = 0;        // In its script.
  std::string mark;                // What it adds, if it adds one.
  Marks base;                      // Of the file that a commit builds on, or that is registered.
  Marks second_base;               // Of a transaction's second table.
  std::optional<Outcome> outcome;  // Empty if unknown.

  [[nodiscard]] bool succeeded() const { return outcome && !outcome->error; }
  [[nodiscard]] bool failed() const { return outcome && outcome->error; }
};

// The right outcome in that state, whatever outcome the event records.
Outcome Answer(const CatalogState& state, const CatalogEvent& event);
// Does what the event does when it succeeds.
void Apply(CatalogState& state, const CatalogEvent& event);

struct CatalogModel {
  using State = CatalogState;
  // A call, or a look at the whole catalog.
  using Event = std::variant<const CatalogEvent*, const CatalogState*>;

  static bool Allows(const State& state, const Event& event);
  static bool Observes(const Event& event);
  static State After(const State& state, const Event& event);
};

}  // namespace growler::sim
