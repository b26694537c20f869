// Two workers take jobs from a queue. docs/testing-cpp.md walks through this file.
#include <iostream>
#include <map>
#include <string>

#include <growler/simulator_gtest.h>
#include <gtest/gtest.h>

namespace {

using growler::Dynamo;
using growler::ErrorCode;
using growler::Item;
using growler::Status;
namespace sim = growler::sim;

// Sets the job's owner if `condition` holds, and returns whether it did.
bool SetOwner(Dynamo& dynamo, const std::string& job, const std::string& worker,
              const std::string& condition) {
  for (int attempt = 0; attempt < 3; ++attempt) {
    const auto reply = dynamo.UpdateItem({.table = "jobs",
                                          .key = {{"id", job}},
                                          .update = "SET worker = :me",
                                          .condition = condition,
                                          .values = {{":me", worker}}});
    if (reply) return true;
    if (reply.error().code == ErrorCode::kConditionalCheckFailed) return false;
  }
  return false;
}

// The bug: if the reply is lost, the resent claim fails against the worker's own first copy. The
// worker moves on, and nobody else can take the job.
bool Claim(Dynamo& dynamo, const std::string& job, const std::string& worker) {
  return SetOwner(dynamo, job, worker, "attribute_not_exists(worker)");
}

// The fix: a claim that can be repeated.
bool ClaimRepeatably(Dynamo& dynamo, const std::string& job, const std::string& worker) {
  return SetOwner(dynamo, job, worker, "attribute_not_exists(worker) OR worker = :me");
}

Status FillQueue(Dynamo& dynamo, growler::Files& /*files*/) {
  const auto created = dynamo.CreateTable({.table = "jobs",
                                           .attributes = {{"id", growler::ScalarType::kString}},
                                           .key_schema = {{"id", growler::KeyType::kHash}},
                                           .billing_mode = growler::BillingMode::kPayPerRequest});
  if (!created) return growler::Failure(created.error());
  for (const char* job : {"j1", "j2"}) {
    const auto put = dynamo.PutItem({.table = "jobs", .item = Item{{"id", job}}});
    if (!put) return growler::Failure(put.error());
  }
  return {};
}

sim::Verdict RaceWorkers(bool (*claim)(Dynamo&, const std::string&, const std::string&)) {
  sim::Options options{.set_up = FillQueue, .max_faults = 2};
  options.faults.erase(sim::Fault::kCrash);  // To survive that, a claim needs a lease.

  return sim::Explore(options, [claim](sim::Race& race) {
    std::map<std::string, int> times_done;
    for (const std::string worker : {"ada", "bob"}) {
      race.Spawn(worker, [&, worker](sim::Actor& actor) {
        for (const char* job : {"j1", "j2"}) {
          if (claim(actor.dynamo(), job, worker)) ++times_done[job];
        }
      });
    }
    race.Run([&](Dynamo& /*dynamo*/) {
      race.Require(times_done["j1"] == 1 && times_done["j2"] == 1, "each job is done exactly once");
    });
  });
}

TEST(JobQueue, APlainClaimStrandsAJob) {
  const sim::Verdict verdict = RaceWorkers(Claim);
  EXPECT_EQ(verdict.kind, sim::Verdict::Kind::kViolation);
  EXPECT_EQ(verdict.claim, "each job is done exactly once");
  std::cout << verdict.report;
}

TEST(JobQueue, ARepeatableClaimIsSafe) { EXPECT_NO_VIOLATION(RaceWorkers(ClaimRepeatably)); }

}  // namespace
