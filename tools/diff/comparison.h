// Compares Growler with another DynamoDB, on tables that it creates and removes.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "growler/env.h"
#include "growler/result.h"

namespace growler::diff {

struct Settings {
  std::string endpoint;
  std::string token;       // As in ConnectOptions.
  std::uint64_t seed = 1;  // Of the first run. Each further run takes the next.
  std::uint64_t runs = 20;
  std::uint64_t steps = 100;
  std::uint64_t shrink_attempts = 500;
  Duration settle = std::chrono::seconds(1);
  std::set<std::string> skipped;  // From Skippable().
  bool messages = false;
  bool keep_going = false;
  bool json = false;
};

struct Callbacks {
  std::function<bool()> interrupted;
  std::function<void(double fraction)> show_progress;
};

struct Verdict {
  std::string report;  // What was found, also before a failure.
  bool agreed = false;
  std::vector<Error> failures;
};

// Operations, and kinds of request.
std::vector<std::string> Skippable();

Verdict CompareWithEndpoint(const Settings& settings, Env& env, const Callbacks& callbacks);

}  // namespace growler::diff
