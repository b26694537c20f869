// What happened in a run, as data. Text is made from it only when a run is shown.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "growler/dynamo.h"
#include "growler/env.h"
#include "sim/runtime/anomaly.h"
#include "sim/runtime/footprint.h"
#include "sim/runtime/pending_call.h"

namespace growler::sim {

// Operations are numbered from 0 across all actors.
using OperationId = std::size_t;

// One call by one actor, or half of a slow one. Nothing else happens during a step.
struct Step {
  ActorId actor;
  std::optional<OperationId> operation;  // The one that the call belongs to.
  Time at;
  std::vector<Anomaly> anomalies;
  std::optional<ErrorCode> error;  // Of a reply from a service.
  bool wrote = false;              // Whether the request changed what the service holds.
  // 0 if the step made progress. Or else how often its request has been repeated since one did.
  std::size_t polls = 0;
};

// A point at which an actor had to let another move, having passed one of the PollBounds.
struct Cutoff {
  std::size_t step;  // The one that it could not take.
  ActorId actor;
  std::size_t owner;
  std::string name;         // The owner's.
  std::string place;        // The actor, and how many writes into its program it was.
  std::uint64_t knowledge;  // See PollTracker.
  bool watches_clock;
};

// The steps from `begin` up to but not including `end`. One operation came before another in real
// time if its end is no later than the other's begin.
struct Span {
  ActorId actor;
  std::optional<std::size_t> begin;  // Empty if the operation never made a call.
  std::optional<std::size_t> end;    // Empty if it never returned.
};

// A call to a service, as its step left it.
struct LoggedCall {
  std::shared_ptr<const PendingCall> call;
  PendingCall::Phase phase;
};

struct SleepCall {
  Duration duration;
};

struct ClockCall {
  Duration since_start;
};

// A program is started, and runs up to its first request.
struct StartCall {};

// A program's timers run while its request is held, up to its next request.
struct TimersCall {};

using Call = std::variant<std::monostate, LoggedCall, SleepCall, ClockCall, StartCall, TimersCall>;

// The requests, replies and rows of a run. Copying them is dear, so only a run that is to be shown
// has a detailed log.
struct DetailedLog {
  struct Row {
    std::string table;
    Item item;
    bool deleted = false;
    bool expired = false;     // Time to live deleted it, before the step's call.
    bool unfinished = false;  // It is a multipart upload, and no object yet.
  };

  struct StepDetail {
    Call call;
    std::vector<Row> changes;
  };

  std::map<std::string, std::vector<std::string>, std::less<>> key_attributes;  // By table.
  std::vector<Row> before;
  std::vector<StepDetail> steps;  // One for each step.
};

// The table of a bucket's rows is its URL, and their key is the attribute without a name.
inline constexpr std::string_view kBucketScheme = "s3://";
inline constexpr const char* kObjectKey = "";

enum class LogLevel : std::uint8_t { kBrief, kDetailed };

struct Log {
  struct Exception {
    std::size_t step;
    std::string what;
  };

  std::vector<std::string> actors;  // Their names, by ActorId. A late request is an actor too.
  std::vector<Step> steps;
  std::vector<Span> operations;        // By OperationId.
  std::optional<Exception> exception;  // The first that ended an actor.
  bool finished = true;                // False if the actors ran out of steps.
  std::vector<Cutoff> cutoffs;         // The first for each place and knowledge.
  std::size_t changes = 0;             // Steps that wrote anything, or had a fault.
  std::size_t owners = 0;              // Of the actors: see Candidate::owner.
  bool misused = false;                // Whether an actor was called from outside its body.
  std::optional<DetailedLog> details;
};

}  // namespace growler::sim
