#pragma once

#include <functional>
#include <set>
#include <string>

#include "growler/env.h"
#include "tools/diff/endpoint.h"

namespace growler::diff {

// An endpoint as if it were empty. The tables that calls name get a random part in their names on
// the way there, and lose it on the way back, so no call can reach a table that another made.
class Sandbox final : public Endpoint {
 public:
  Sandbox(Endpoint& endpoint, Env& env, std::function<bool()> interrupted);

  // Fails unless the endpoint answers as a DynamoDB does.
  Status Greet(const std::string& url);

  // Waits out throttling, and returns from a change to a table once all of it is ACTIVE. Fails once
  // interrupted.
  Result<Reply> Send(const Call& call) override;

  // Later calls find no table. The old ones may take a while to go.
  void Empty();

  // Returns once all the tables are gone, even if interrupted. An error says how to find the rest.
  Status Close();

 private:
  [[nodiscard]] std::string Prefix() const;
  Result<Reply> SendWithRetries(const Call& call);
  Status AwaitActive(const std::string& table);
  Status AwaitGone(const std::string& table);

  Endpoint& endpoint_;
  Env& env_;
  std::function<bool()> interrupted_;
  std::string token_;
  int generation_ = 0;
  std::set<std::string> in_use_;   // Also those whose creation has an unknown outcome.
  std::set<std::string> leaving_;  // Not yet seen to be gone.
};

}  // namespace growler::diff
