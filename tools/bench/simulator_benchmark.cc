// What the simulator adds to a call: each benchmark makes the same calls on the embedded engine and
// as simulated actors, turn about, and reports the ratio of their times.

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>

#include <benchmark/benchmark.h>

#include "core/base/check.h"
#include "growler/database.h"
#include "growler/simulator.h"
#include "store/memory/memory_files.h"

namespace growler {
namespace {

constexpr int kActors = 4;
constexpr int kCallsPerActor = 25;
constexpr std::uint64_t kRuns = 100;
constexpr int kItems = 100;

Item ItemOf(int number) {
  return {{"id", number % kItems}, {"text", std::string(100, 'x')}, {"n", number}};
}

Status Fill(Dynamo& dynamo, Files& /*files*/) {
  GROWLER_RETURN_IF_ERROR(dynamo.CreateTable({.table = "bench",
                                              .attributes = {{"id", ScalarType::kNumber}},
                                              .key_schema = {{"id", KeyType::kHash}},
                                              .billing_mode = BillingMode::kPayPerRequest}));
  for (int i = 0; i < kItems; ++i) GROWLER_RETURN_IF_ERROR(dynamo.PutItem({"bench", ItemOf(i)}));
  return {};
}

// Each is given a new number every time, since a write that changes nothing is skipped.
bool Get(Dynamo& dynamo, int number) {
  return dynamo.GetItem({"bench", {{"id", number % kItems}}}).has_value();
}

bool Put(Dynamo& dynamo, int number) {
  return dynamo.PutItem({"bench", ItemOf(kItems + number)}).has_value();
}

UpdateItemRequest Increment(int number) {
  return {.table = "bench",
          .key = {{"id", number % kItems}},
          .update = "SET n = n + :one",
          .condition = "attribute_exists(id)",
          .values = {{":one", 1}}};
}

bool Update(Dynamo& dynamo, int number) { return dynamo.UpdateItem(Increment(number)).has_value(); }

bool Transact(Dynamo& dynamo, int number) {
  return dynamo
      .TransactWriteItems({{Increment(number), Increment(number + 1)}, std::to_string(number)})
      .has_value();
}

double Seconds(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void Compare(benchmark::State& state, bool (*call)(Dynamo&, int)) {
  constexpr int kCalls = kActors * kCallsPerActor * kRuns;
  double embedded = 0;
  double simulated = 0;
  for ([[maybe_unused]] auto iteration : state) {
    embedded += Seconds([call] {
      Database database = Database::Open({}).value();
      MemoryFiles files;
      GROWLER_CHECK(Fill(database, files));
      for (int number = 0; number < kCalls; ++number) GROWLER_CHECK(call(database, number));
    });
    // All faults but the one that would save calls.
    sim::Options options{
        .set_up = Fill, .strategy = sim::Strategy::kRandom, .max_faults = 2, .max_runs = kRuns - 1};
    options.faults.erase(sim::Fault::kCrash);
    simulated += Seconds([&] {
      int number = 0;
      const sim::Verdict verdict = sim::Explore(options, [&](sim::Race& race) {
        for (int actor = 0; actor < kActors; ++actor) {
          race.Spawn(std::to_string(actor), [&](sim::Actor& self) {
            for (int i = 0; i < kCallsPerActor; ++i) call(self.dynamo(), number++);
          });
        }
        race.Run();
      });
      GROWLER_CHECK(verdict.kind == sim::Verdict::Kind::kClean && number == kCalls);
    });
  }
  const double calls = static_cast<double>(state.iterations()) * kCalls;
  state.counters["embedded_ns"] = embedded / calls * 1e9;
  state.counters["simulated_ns"] = simulated / calls * 1e9;
  state.counters["ratio"] = simulated / embedded;
}

BENCHMARK_CAPTURE(Compare, GetItem, Get);
BENCHMARK_CAPTURE(Compare, PutItem, Put);
BENCHMARK_CAPTURE(Compare, UpdateItem, Update);
BENCHMARK_CAPTURE(Compare, TransactWriteItems, Transact);

}  // namespace
}  // namespace growler

BENCHMARK_MAIN();
