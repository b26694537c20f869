// Every outcome that a few requests to S3 can have. The bucket starts with the objects a and c,
// which hold "old", and an unfinished upload of u.

#include <functional>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/base/hashes.h"
#include "core/base/text.h"
#include "core/s3/wire/xml.h"
#include "sim/runtime/fiber.h"
#include "sim/runtime/step_loop.h"
#include "sim/runtime/virtual_clock.h"
#include "sim/search/exhaustive.h"
#include "sim/services/s3/s3_call.h"
#include "store/memory/memory_storage.h"

namespace growler::sim::s3_litmus {
namespace {

using enum Fault;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;
using Outcomes = std::set<std::string>;
using Reduction = ExhaustiveScheduler::Reduction;

S3Message MessageOf(HttpRequest http) {
  http.AddHeader("Content-Length", std::to_string(http.body.size()));
  S3Message message{s3::Decode(http).value()};
  message.payload = s3::PayloadReader::Read(message.request, http.body).value();
  return message;
}

struct Client {
  std::function<HttpResponse(HttpRequest)> send;
  std::string upload;  // Its key and query.

  // The status, and any error in the body of a 200.
  [[nodiscard]] std::string Say(const std::string& method, const std::string& path,
                                const std::string& body = "", std::string_view header = "") const {
    HttpRequest request{method, "/bucket/" + path, body};
    const std::string_view name = TakeUntil(":", header);
    if (!name.empty()) request.AddHeader(name, header == "old" ? HexOf(Md5::Of("old")) : header);
    const HttpResponse response = send(request);
    if (response.hang_up) return "timeout";
    if (response.status == 200 && s3::ParseXml(response.body, "Error")) return "200+error";
    return method == "GET" && response.status == 200 ? response.body
                                                     : std::to_string(response.status);
  }
  [[nodiscard]] std::string Complete() const {
    return Say("POST", upload,
               fmt::format("<CompleteMultipartUpload><Part><PartNumber>1</PartNumber><ETag>{}</"
                           "ETag></Part></CompleteMultipartUpload>",
                           HexOf(Md5::Of("new"))));
  }
  // All pages.
  [[nodiscard]] std::string List() const {
    for (std::string keys;;) {
      const std::string marker = keys.empty() ? "" : keys.substr(keys.size() - 1);
      const auto page = s3::ParseXml(Say("GET", "?marker=" + marker), "ListBucketResult");
      if (!page) return "failed";
      for (const s3::XmlElement& entry : page->children) keys += entry.TextOf("Key");
      if (page->TextOf("IsTruncated") != "true") return keys;
    }
  }
};

using Script = std::function<std::string(const Client&)>;

class ScriptActor final : public Task {
 public:
  ScriptActor(StepLoop& loop, SimulatedS3& s3, StackPool& stacks, Client client,
              const Script& script, std::string& said)
      : fiber_(stacks, [&, this, client = std::move(client)]() mutable {
          client.send = [&, this](HttpRequest http) {
            S3Call call(s3, std::make_shared<S3Message>(MessageOf(std::move(http))));
            do {
              if (std::exchange(has_sent_, true)) fiber_.Suspend();
              loop.Deliver(call);
            } while (call.state() == PendingCall::State::kInFlight);
            return call.Response();
          };
          said = script(client);
        }) {}

  bool TakeStep() override {
    fiber_.Resume();
    return !fiber_.finished();
  }

 private:
  bool has_sent_ = false;
  Fiber fiber_;
};

// Each is "FIRST ACTOR | SECOND ACTOR => THE FINAL VALUE OF `shown`".
Outcomes Search(const std::vector<Script>& scripts, const std::string& shown, const FaultPlan& plan,
                Reduction reduction) {
  Outcomes outcomes;
  StackPool stacks;
  ExhaustiveScheduler scheduler(reduction);
  do {
    MemoryStorage storage;
    VirtualClock clock;
    s3::ObjectStore store(storage, clock, 0);
    Client direct{[&store](HttpRequest http) {
      auto [request, payload] = MessageOf(std::move(http));
      HttpResponse response = store.Answer(std::move(request), std::move(payload), "");
      response.ReadSource().value();
      return response;
    }};
    for (const std::string key : {"", "a", "c"})
      EXPECT_EQ(direct.Say("PUT", key, key.empty() ? "" : "old"), "200");
    const auto begun = s3::ParseXml(direct.send({"POST", "/bucket/u?uploads"}).body,
                                    "InitiateMultipartUploadResult");
    direct.upload = fmt::format("u?uploadId={}", begun.value().TextOf("UploadId"));
    EXPECT_EQ(direct.Say("PUT", direct.upload + "&partNumber=1", "new"), "200");

    StepLoop loop(clock, scheduler, plan, LogLevel::kBrief);
    SimulatedS3 s3(store, storage, clock, loop.injector(), loop.footprints());
    std::vector<std::string> said(scripts.size());
    for (std::size_t i = 0; i < scripts.size(); ++i)
      loop.Add(std::to_string(i), i,
               std::make_unique<ScriptActor>(loop, s3, stacks, direct, scripts[i], said[i]));
    loop.Run(100);
    EXPECT_TRUE(loop.End().finished);
    outcomes.insert(fmt::format("{} => {}", fmt::join(said, " | "), direct.Say("GET", shown)));
  } while (scheduler.Advance());
  return outcomes;
}

// It also shows that the footprints are exact enough to lose no outcome.
Outcomes Under(Faults faults, const std::vector<Script>& scripts, const std::string& shown,
               std::size_t max_faults = 1) {
  const FaultPlan plan{std::move(faults), max_faults};
  Outcomes outcomes = Search(scripts, shown, plan, Reduction::kPartialOrder);
  EXPECT_EQ(outcomes, Search(scripts, shown, plan, Reduction::kNone));
  return outcomes;
}

Script Put(const std::string& key, const std::string& body, std::string_view header = "") {
  return [=](const Client& s3) { return s3.Say("PUT", key, body, header); };
}
Script Delete(const std::string& key, std::string_view header = "") {
  return [=](const Client& s3) { return s3.Say("DELETE", key, "", header); };
}
Script Get(const std::string& key) {
  return [=](const Client& s3) { return s3.Say("GET", key); };
}
Script Then(const Script& first, const Script& second) {
  return [=](const Client& s3) {
    const std::string said = first(s3);
    return fmt::format("{} {}", said, second(s3));
  };
}

constexpr std::string_view kIfAbsent = "If-None-Match:*";
constexpr std::string_view kIfOld = "If-Match:old";

TEST(S3Litmus, TheTransportsFaults) {
  const Script put = Put("a", "new");
  EXPECT_THAT(Under({kThrottle}, {put}, "a"), ElementsAre("200 => new", "503 => old"));
  EXPECT_THAT(Under({kServerError}, {put}, "a"),
              ElementsAre("200 => new", "500 => new", "500 => old"));
  EXPECT_THAT(Under({kOutage}, {put}, "a"), ElementsAre("200 => new", "500 => old", "503 => old"));
  EXPECT_THAT(Under({kLateRequest}, {Then(put, Put("a", "newer"))}, "a"),
              Contains("timeout 200 => new"));
  const Script create = Put("b", "new", kIfAbsent);
  EXPECT_THAT(Under({kLostReply}, {Then(create, create)}, "b"),
              ElementsAre("200 412 => new", "timeout 412 => new"));
}

TEST(S3Litmus, OnlyACopyOrACompletionFailsInsideA200) {
  EXPECT_THAT(Under({kServerError}, {Put("b", "", "x-amz-copy-source:bucket/a")}, "b"),
              IsSupersetOf({"200+error => 404", "200+error => old"}));
  EXPECT_THAT(Under({kServerError}, {&Client::Complete}, "u"),
              IsSupersetOf({"200+error => 404", "200+error => new"}));
  EXPECT_THAT(Under(AllFaults(), {Then(Put("a", "new"), Delete("a"))}, "a"),
              Each(Not(HasSubstr("error"))));
}

TEST(S3Litmus, ARepeatedCompletionSucceedsOrFindsNoUpload) {
  EXPECT_THAT(Under({kLostReply}, {Then(&Client::Complete, &Client::Complete)}, "u"),
              IsSupersetOf({"timeout 200 => new", "timeout 404 => new"}));
}

TEST(S3Litmus, AWriteThatIsOvertakenGets409OrTheErrorOfItsCondition) {
  EXPECT_THAT(Under({kWriteConflict}, {Put("a", "1", kIfOld), Put("a", "2")}, "a"),
              ElementsAre("200 | 200 => 2", "409 | 200 => 2", "412 | 200 => 2"));
  EXPECT_THAT(Under({kWriteConflict}, {Put("a", "1", kIfOld), Delete("a")}, "a"),
              ElementsAre("200 | 204 => 404", "404 | 204 => 404"));
  EXPECT_THAT(Under({kWriteConflict}, {Put("a", "1", kIfAbsent), Delete("a")}, "a"),
              ElementsAre("200 | 204 => 1", "409 | 204 => 404", "412 | 204 => 404"));
  EXPECT_THAT(Under({kWriteConflict}, {Delete("a", kIfOld), Delete("a")}, "a"),
              ElementsAre("204 | 204 => 404", "404 | 204 => 404", "409 | 204 => 404"));
}

TEST(S3Litmus, Never409WithoutAConditionAndARivalThatWrites) {
  const auto never = Each(Not(HasSubstr("409")));
  EXPECT_THAT(Under(AllFaults(), {Put("a", "1", kIfOld), Then(Get("a"), Put("c", "2"))}, "a", 2),
              never);
  EXPECT_THAT(Under(AllFaults(), {Put("a", "1", kIfOld), Put("a", "2", kIfAbsent)}, "a", 2), never);
  EXPECT_THAT(Under(AllFaults(), {Put("a", "1"), Put("a", "2")}, "a", 2), never);
}

TEST(S3Litmus, OneConditionalWriteWinsAndStays) {
  for (const auto& [key, condition] : {std::pair("a", kIfOld), std::pair("b", kIfAbsent)}) {
    for (const std::string& outcome :
         Under(AllFaults(), {Put(key, "1", condition), Put(key, "2", condition)}, key, 2)) {
      EXPECT_FALSE(outcome.starts_with("200") && !outcome.ends_with("=> 1")) << outcome;
      EXPECT_FALSE(outcome.find("| 200") != std::string::npos && !outcome.ends_with("=> 2"))
          << outcome;
      EXPECT_FALSE(outcome.starts_with("4") && outcome.ends_with("=> 1")) << outcome;
    }
  }
}

TEST(S3Litmus, NoReadOrListingMissesAnAcknowledgedWrite) {
  EXPECT_THAT(Under(AllFaults(), {Then(Put("a", "new"), Get("a"))}, "a", 2),
              Each(Not(HasSubstr("200 old"))));
  EXPECT_THAT(Under(AllFaults(), {Then(Put("b", "new"), &Client::List)}, "b", 2),
              Each(Not(HasSubstr("200 ac"))));
}

TEST(S3Litmus, AListingOfSeveralPagesIsNoSnapshotButHasWhatStayed) {
  const std::vector<Script> scripts{&Client::List, Then(Put("0", ""), Put("d", ""))};
  EXPECT_THAT(Under({}, scripts, "a"),
              ElementsAre("0ac | 200 200 => old", "0acd | 200 200 => old", "ac | 200 200 => old"));
  const Outcomes paged = Under({kShortPage}, scripts, "a", 2);
  EXPECT_THAT(paged, Contains("acd | 200 200 => old"));
  EXPECT_THAT(paged, Each(HasSubstr("ac")));
}

}  // namespace
}  // namespace growler::sim::s3_litmus
