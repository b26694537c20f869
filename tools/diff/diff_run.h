#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "tools/diff/answer.h"
#include "tools/diff/sandbox.h"

namespace growler::diff {

struct Disagreement {
  Difference difference;
  // The read that showed the difference, if the call's own answers agree.
  std::optional<Call> inspection;
  Reply ours;
  Reply theirs;
};

// What the runs of one comparison share.
struct DiffContext {
  Sandbox& sandbox;
  Env& env;
  bool messages = false;
  Duration settle{};              // How long a global index may lag.
  std::set<std::string> lacking;  // Operations that the endpoint turned out not to have.
};

// Plays calls on a new Growler and on the emptied sandbox. After each write it compares the tables
// too, so that a wrong write is blamed, and not some later read.
class DiffRun {
 public:
  explicit DiffRun(DiffContext& context);

  // Passes over a call whose operation the endpoint lacks.
  Result<std::optional<Disagreement>> Play(const Call& call);

  // After a disagreement, gives the endpoint Growler's items. False if the two stay apart.
  Result<bool> Reconcile(const Call& call);

  // Two ways to the state before the last call, on which the sides agreed: the calls that were
  // played, and one put for each item.
  [[nodiscard]] const std::vector<Call>& history() const { return history_; }
  [[nodiscard]] std::vector<Call> Shortcut() const;

 private:
  Result<std::optional<Disagreement>> Compare(const Call& call);
  Result<std::optional<Disagreement>> Inspect(const Call& call);
  [[nodiscard]] std::vector<std::string> TablesWrittenBy(const Call& call) const;
  [[nodiscard]] Json Describe(const std::string& table) const;
  [[nodiscard]] Json ItemsOf(const std::string& table) const;
  [[nodiscard]] std::vector<std::string> SortKeysOf(const Call& call) const;
  [[nodiscard]] std::vector<Call> Rewrites(const std::string& table, const Json& from,
                                           const Json& to) const;

  DiffContext& context_;
  std::unique_ptr<Endpoint> reference_ = NewReference();
  std::vector<Call> history_;
  std::map<std::string, Json> items_;  // Of each table, at the end of history_.
};

}  // namespace growler::diff
