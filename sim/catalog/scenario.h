// What a run asks of the catalog, as plain data.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace growler::sim {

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

// "create namespace", "commit" and so on.
std::string_view NameOf(Verb verb);

// Names are dotted, as in "db.t", and the root namespace is "".
struct Operation {
  Verb verb;
  std::string name;
  std::string argument;

  bool operator==(const Operation&) const = default;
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

struct Scenario {
  std::vector<Operation> set_up;  // Done alone, before the race. All must succeed.
  std::vector<Script> scripts;
};

// A script that loads every table and namespace that the scenario could make, and lists them.
Script ReadBack(const Scenario& scenario);

}  // namespace growler::sim
