// One item that actors append to, for the tests of Explore.
#pragma once

#include <functional>
#include <string>

#include "core/base/check.h"
#include "growler/simulator.h"
#include "tests/support/results.h"

namespace growler::sim::counter {

inline const Item& CounterKey() {
  static const Item key{{"id", "counter"}};
  return key;
}

inline Status Fill(Dynamo& dynamo, Files& files) {
  GROWLER_RETURN_IF_ERROR(dynamo.CreateTable({.table = "things",
                                              .attributes = {{"id", ScalarType::kString}},
                                              .key_schema = {{"id", KeyType::kHash}},
                                              .billing_mode = BillingMode::kPayPerRequest}));
  GROWLER_RETURN_IF_ERROR(
      dynamo.PutItem({.table = "things", .item = {{"id", "counter"}, {"marks", ""}}}));
  return files.Create("memory://first", "");
}

inline std::string MarksIn(Dynamo& dynamo) {
  const GetItemResponse got = Must(dynamo.GetItem({.table = "things", .key = CounterKey()}));
  return *got.item.value().Find<std::string>("marks");
}

// Reads and then writes, so it can lose another's update.
inline std::function<void(Actor&)> Append(const std::string& mark) {
  return [mark](Actor& actor) {
    const std::string marks = MarksIn(actor.dynamo()) + mark;
    EXPECT_OK(
        actor.dynamo().PutItem({.table = "things", .item = {{"id", "counter"}, {"marks", marks}}}));
  };
}

inline Options Without(Strategy strategy = Strategy::kExhaustive) {
  return {.set_up = Fill, .strategy = strategy, .faults = {}, .max_runs = 200};
}

inline Options With(Fault fault) { return {.set_up = Fill, .faults = {fault}}; }

}  // namespace growler::sim::counter
