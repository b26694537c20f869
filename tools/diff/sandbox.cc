#include "tools/diff/sandbox.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "core/base/check.h"
#include "core/base/retry.h"

namespace growler::diff {
namespace {

constexpr std::chrono::seconds kLongestWait(60);
constexpr RetryPolicy kPolling{
    .time_limit = kLongestWait, .first_ceiling = Duration(10), .last_ceiling = Duration(200)};
constexpr std::string_view kNotFound = "ResourceNotFoundException";

Json Renamed(const Json& json, std::string_view from, std::string_view to) {
  std::string text = Dump(json);
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return Json::parse(text, nullptr, /*allow_exceptions=*/false);
}

Call About(const char* operation, const std::string& table) {
  return {operation, Json::object({{"TableName", table}})};
}

bool IsThrottled(const Reply& reply) {
  return std::ranges::count(kThrottlingErrors, reply.error,
                            [](ErrorCode code) { return NameOf(code); }) > 0;
}

bool IsActive(const Json& table) {
  for (const Json& index : Member(table, "GlobalSecondaryIndexes")) {
    const std::string status = TextOf(index, "IndexStatus");
    if (!status.empty() && status != "ACTIVE") return false;
  }
  return TextOf(table, "TableStatus") == "ACTIVE";
}

}  // namespace

Sandbox::Sandbox(Endpoint& endpoint, Env& env, std::function<bool()> interrupted)
    : endpoint_(endpoint),
      env_(env),
      interrupted_(std::move(interrupted)),
      token_(fmt::format("{:016x}", env.Random())) {}

std::string Sandbox::Prefix() const {
  return fmt::format("{}{}-{}-", kTablePrefix, token_, generation_);
}

Status Sandbox::Greet(const std::string& url) {
  constexpr int kAttempts = 5;
  Reply reply{.error = "InternalServerError"};
  for (int attempt = 0; attempt < kAttempts && reply.error == "InternalServerError"; ++attempt) {
    GROWLER_ASSIGN_OR_RETURN(reply, SendWithRetries(About("DescribeTable", Prefix() + "absent")));
  }
  if (reply.error == kNotFound) return {};
  return Fail(ErrorCode::kRefused,
              "{} is no DynamoDB that takes dummy credentials: it answers DescribeTable of a "
              "missing table with {} {}",
              url, reply.error.empty() ? "success" : reply.error, Dump(reply.body));
}

Result<Reply> Sandbox::Send(const Call& call) {
  const Call renamed{call.operation, Renamed(call.body, kTablePrefix, Prefix())};
  const std::string table = TextOf(renamed.body, "TableName");
  const bool creates = call.operation == "CreateTable";
  const bool added = creates && in_use_.insert(table).second;
  GROWLER_ASSIGN_OR_RETURN(Reply reply, SendWithRetries(renamed));
  if (added && reply.error == "ResourceInUseException") in_use_.erase(table);
  if (reply.error.empty() && (creates || call.operation == "UpdateTable"))
    GROWLER_RETURN_IF_ERROR(AwaitActive(table));
  reply.body = Renamed(reply.body, Prefix(), kTablePrefix);
  return reply;
}

Result<Reply> Sandbox::SendWithRetries(const Call& call) {
  for (Backoff backoff(env_, kPolling); !interrupted_();) {
    Result<Reply> reply = endpoint_.Send(call);
    if (!reply || !IsThrottled(*reply)) return reply;
    if (!backoff.Wait()) {
      return Fail(ErrorCode::kThrottling, "The endpoint throttled {} for {} s", call.operation,
                  kLongestWait.count());
    }
  }
  return Fail(ErrorCode::kIo, "Interrupted");
}

Status Sandbox::AwaitActive(const std::string& table) {
  for (Backoff backoff(env_, kPolling);;) {
    GROWLER_ASSIGN_OR_RETURN(const Reply reply, SendWithRetries(About("DescribeTable", table)));
    if (IsActive(Member(reply.body, "Table"))) return {};
    if (!backoff.Wait()) {
      return Fail(ErrorCode::kRefused, "{} is not ACTIVE after {} s: {}", table,
                  kLongestWait.count(), Dump(reply.body));
    }
  }
}

void Sandbox::Empty() {
  // Close tries again, and reports what fails.
  for (const std::string& table : in_use_) {
    if (!endpoint_.Send(About("DeleteTable", table))) break;
  }
  leaving_.merge(in_use_);
  ++generation_;
}

Status Sandbox::AwaitGone(const std::string& table) {
  for (Backoff backoff(env_, kPolling);;) {
    GROWLER_ASSIGN_OR_RETURN(Reply reply, endpoint_.Send(About("DescribeTable", table)));
    if (reply.error == kNotFound) return {};
    if (TextOf(Member(reply.body, "Table"), "TableStatus") != "DELETING") {
      GROWLER_ASSIGN_OR_RETURN(reply, endpoint_.Send(About("DeleteTable", table)));
    }
    const bool may_pass = reply.error.empty() || reply.error == kNotFound || IsThrottled(reply) ||
                          reply.error == "ResourceInUseException" ||
                          reply.error == "LimitExceededException" ||
                          reply.error == "InternalServerError";
    if (!may_pass || !backoff.Wait())
      return Fail(ErrorCode::kRefused, "The endpoint answers {}", Dump(reply.body));
  }
}

Status Sandbox::Close() {
  Empty();
  while (!leaving_.empty()) {
    if (const Status gone = AwaitGone(*leaving_.begin()); !gone) {
      return Fail(gone.error().code, "Tables whose names start with {}{}- may be left. {}",
                  kTablePrefix, token_, gone.error().message);
    }
    leaving_.erase(leaving_.begin());
  }
  return {};
}

}  // namespace growler::diff
