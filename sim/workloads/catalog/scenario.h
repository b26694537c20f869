// What a run asks of the catalog, as plain data.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace growler::sim {

// Traces store these numbers.
enum class Verb : std::uint8_t {
  kCreateNamespace,
  kListNamespaces,
  kLoadNamespace,
  kUpdateNamespace,  // The argument, if any, is a mark to remove.
  kDropNamespace,
  kCreateTable,
  kRegisterTable,  // First loads the table that the argument names, and registers its file.
  kListTables,
  kLoadTable,
  kCommitTable,  // First loads the table, and commits on top of that.
  kRenameTable,  // The argument is the new name.
  kDropTable,
  // The rest go through the REST protocol.
  kAppend,         // First loads the table, and requires its UUID and its snapshot.
  kSetProperty,    // A commit with no requirement.
  kStage,          // Stores nothing.
  kCreateStaged,   // First stages the table.
  kAppendToBoth,   // One transaction. The argument is the second table.
  kGuardedAppend,  // The same, but that it leaves the second table as it is.
  kCreateBoth,     // One transaction of two staged creates.
  kOverwrite,      // Registers, in the place of any table that has the name.
  kCreateView,
  kListViews,
  kLoadView,
  kReplaceView,  // First loads the view, and requires its UUID.
  kRenameView,
  kDropView,
};

inline constexpr std::size_t kVerbCount = static_cast<std::size_t>(Verb::kDropView) + 1;

inline bool IsRest(Verb verb) { return verb >= Verb::kAppend; }
inline bool IsOnViews(Verb verb) { return verb >= Verb::kCreateView; }
inline bool IsTransaction(Verb verb) {
  return verb == Verb::kAppendToBoth || verb == Verb::kGuardedAppend || verb == Verb::kCreateBoth;
}
inline bool WritesBoth(Verb verb) { return IsTransaction(verb) && verb != Verb::kGuardedAppend; }
inline bool Appends(Verb verb) {
  return verb == Verb::kAppend || verb == Verb::kAppendToBoth || verb == Verb::kGuardedAppend;
}
inline bool Registers(Verb verb) {
  return verb == Verb::kRegisterTable || verb == Verb::kOverwrite;
}
inline bool Renames(Verb verb) { return verb == Verb::kRenameTable || verb == Verb::kRenameView; }
inline bool Lists(Verb verb) {
  return verb == Verb::kListNamespaces || verb == Verb::kListTables || verb == Verb::kListViews;
}

// "create namespace", "commit" and so on.
std::string_view NameOf(Verb verb);

// Names are dotted, as in "db.t", and the root namespace is "".
struct Operation {
  Verb verb;
  std::string name;
  std::string argument;

  std::strong_ordering operator<=>(const Operation&) const = default;
};

// The namespace that holds a table, a view or another namespace.
std::string_view ParentOf(std::string_view name);

// One actor's operations, in order. A create, an update or a commit leaves a mark: a property that
// is named for the actor and the place in the script, such as "alice2". So whatever is read later
// shows which writes it came from.
struct Script {
  std::string actor;
  std::vector<Operation> operations;
};

inline constexpr std::size_t kMaxScriptLength = 16;  // Also of a set-up.

struct Scenario {
  std::vector<Operation> set_up;  // Done alone, before the race. All must succeed.
  std::vector<Script> scripts;
};

// In the scripts.
std::size_t OperationsIn(const Scenario& scenario);
// In the scripts or the set-up.
bool UsesRest(const Scenario& scenario);

// The actor that comes after the race, to see that the catalog still works.
inline constexpr std::string_view kProbe = "probe";

}  // namespace growler::sim
