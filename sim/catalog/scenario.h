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
};

inline constexpr std::size_t kVerbCount = static_cast<std::size_t>(Verb::kDropTable) + 1;

// "create namespace", "commit" and so on.
std::string_view NameOf(Verb verb);

// Names are dotted, as in "db.t", and the root namespace is "".
struct Operation {
  Verb verb;
  std::string name;
  std::string argument;

  std::strong_ordering operator<=>(const Operation&) const = default;
};

// The namespace that holds a table or another namespace.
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

// The actor that comes after the race, to see that the catalog still works.
inline constexpr std::string_view kProbe = "probe";

}  // namespace growler::sim
