// What happened in a run, as data. Text is made from it only when a run is shown.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "growler/dynamo.h"
#include "growler/env.h"
#include "sim/chooser.h"

namespace growler::sim {

struct DynamoCall {
  Request request;
  Result<Response> reply;
};

struct FileCall {
  enum class Kind : std::uint8_t { kRead, kCreate, kList, kDelete };

  Kind kind;
  std::string url;
  std::optional<Error> error;
};

struct SleepCall {
  Duration duration;
};

using Call = std::variant<DynamoCall, FileCall, SleepCall>;

// Operations are numbered from 0 across all actors.
using OperationId = std::size_t;

// One call by one actor. Nothing else happens during a step.
struct Step {
  ActorId actor;
  std::optional<OperationId> operation;  // The one that the call belongs to.
  Call call;
};

// The steps from `begin` up to but not including `end`. One operation came before another in real
// time if its end is no later than the other's begin.
struct Span {
  ActorId actor;
  std::size_t begin;
  std::optional<std::size_t> end;  // Empty if the operation never returned.
};

struct Log {
  std::vector<std::string> actors;  // Their names, by ActorId.
  std::vector<Step> steps;
  std::vector<Span> operations;  // By OperationId.
};

}  // namespace growler::sim
