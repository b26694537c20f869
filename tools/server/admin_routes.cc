#include "tools/server/admin_routes.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/check.h"
#include "core/base/parse_number.h"
#include "core/base/text.h"
#include "core/codec/calendar.h"
#include "core/codec/router.h"
#include "core/wire/flat_object.h"
#include "core/wire/json_writer.h"
#include "tools/server/caller.h"
#include "tools/server/log.h"

namespace growler::server {
namespace {

constexpr std::size_t kMaxSnapshotNameBytes = 255;

struct AdminCall {
  HostedDatabase& database;
  std::string name;  // Of the snapshot in the path.
  std::string_view body;
};

using AdminReply = Result<std::string>;

AdminReply EmptyReply(const Status& status) {
  if (!status) return Failure(status.error());
  return "{}";
}

AdminReply ShowClock(const AdminCall& call) {
  GROWLER_ASSIGN_OR_RETURN(const auto reading, call.database.ReadClock());
  using Seconds = std::chrono::duration<double>;
  return fmt::format(R"({{"now":{},"ahead_seconds":{}}})",
                     Seconds(reading.now.time_since_epoch()).count(),
                     Seconds(reading.lead).count());
}

Result<Duration> StepIn(std::string_view body) {
  constexpr double kFarTooLong = 1e12;
  GROWLER_ASSIGN_OR_RETURN(const wire::FlatObject fields, wire::FlatObject::Parse(body));
  const auto seconds = ParseNumber<double>(fields.Number("advance_seconds"));
  if (fields.size() != 1 || !seconds || *seconds < 0) {
    return Invalid(R"(The body must be {{"advance_seconds": N}}, with a number of 0 or more)");
  }
  return Duration(std::llround(std::min(*seconds, kFarTooLong) * 1000));
}

AdminReply MoveClock(const AdminCall& call) {
  GROWLER_ASSIGN_OR_RETURN(const Duration step, StepIn(call.body));
  GROWLER_RETURN_IF_ERROR(call.database.AdvanceClock(step));
  return ShowClock(call);
}

AdminReply ShowSnapshots(const AdminCall& call) {
  GROWLER_ASSIGN_OR_RETURN(const auto names, call.database.ListSnapshots());
  wire::JsonWriter json;
  json.BeginObject();
  json.Key("snapshots");
  json.BeginArray();
  for (const std::string& name : names) json.String(name);
  json.EndArray();
  json.EndObject();
  return json.Finish();
}

using AdminRoute = Route<AdminReply (*)(const AdminCall& call)>;

// The paths follow kAdminPrefix and a slash.
constexpr std::array<AdminRoute, 7> kAdminRoutes{{
    {"POST", "reset", [](const AdminCall& call) { return EmptyReply(call.database.Reset()); }},
    {"GET", "clock", ShowClock},
    {"POST", "clock", MoveClock},
    {"GET", "snapshots", ShowSnapshots},
    {"POST", "snapshots/{name}",
     [](const AdminCall& call) { return EmptyReply(call.database.SaveSnapshot(call.name)); }},
    {"POST", "snapshots/{name}/restore",
     [](const AdminCall& call) { return EmptyReply(call.database.RestoreSnapshot(call.name)); }},
    {"DELETE", "snapshots/{name}",
     [](const AdminCall& call) { return EmptyReply(call.database.DeleteSnapshot(call.name)); }},
}};

// Empty for a route that names no snapshot.
Result<std::string> SnapshotNameIn(const Target& target) {
  if (target.segments.size() < 2) return "";
  std::string name = target.segments[1];
  if (name.empty() || name.size() > kMaxSnapshotNameBytes ||
      ToLowerAscii(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.-") !=
          std::string::npos) {
    return Invalid("A snapshot's name is 1 to {} of A-Z a-z 0-9 _ . - and {:?} is not",
                   kMaxSnapshotNameBytes, name);
  }
  return name;
}

HttpResponse AdminResponse(int status, std::string json) {
  return {status, "Content-Type: application/json\r\n", std::move(json) + '\n'};
}

HttpResponse AdminRefusal(int status, std::string_view message) {
  wire::JsonWriter json;
  json.BeginObject();
  json.Key("message");
  json.String(message);
  json.EndObject();
  return AdminResponse(status, json.Finish());
}

HttpResponse AdminRefusal(const Error& error) {
  switch (error.code) {
    case ErrorCode::kValidation:
    case ErrorCode::kSerialization:
    case ErrorCode::kLimitExceeded:
      return AdminRefusal(400, error.message);
    case ErrorCode::kResourceNotFound:
      return AdminRefusal(404, error.message);
    default:
      return AdminRefusal(500, error.message);
  }
}

HttpResponse NoSuchRoute(const HttpRequest& request, const Target& target) {
  const std::string methods = AllowedMethods(kAdminRoutes, target);
  if (methods.empty()) {
    const std::string routes = JoinWithCommas(kAdminRoutes, [](const AdminRoute& route) {
      return fmt::format("{} {}/{}", route.method, kAdminPrefix, route.path);
    });
    return AdminRefusal(404, fmt::format("{:?} is none of the routes: {}", request.target, routes));
  }
  HttpResponse response =
      AdminRefusal(405, fmt::format("This route takes {}, not {}", methods, request.method));
  response.headers += fmt::format("Allow: {}\r\n", methods);
  return response;
}

// Each of these changes can destroy stored data: a snapshot replaces one of its name, and a move of
// the clock expires items.
void LogChange(const HttpRequest& request, const Databases::Options& options,
               const AdminReply& reply) {
  const auto now = std::chrono::floor<std::chrono::seconds>(SystemEnv().Now());
  std::string line = fmt::format("growler: {} {} {} on {}", FormatTime("%FT%TZ", now),
                                 request.method, request.target, options.directory);
  if (const std::string_view key = AccessKeyOf(request); options.isolate && !key.empty())
    line += fmt::format(" for the access key {}", key);
  if (!reply) line += " failed: " + reply.error().message;
  if (reply && *reply != "{}") line += ": " + *reply;
  Log(line);
}

}  // namespace

HttpResponse AnswerAdmin(const HttpRequest& request, Databases& databases) {
  const std::string_view path = std::string_view(request.target).substr(kAdminPrefix.size());
  const Target target = path.starts_with('/') ? Target::Verbatim(path.substr(1)) : Target();
  const AdminRoute* route = FindRoute(kAdminRoutes, request.method, target);
  if (route == nullptr) return NoSuchRoute(request, target);
  const Result<std::string> name = SnapshotNameIn(target);
  if (!name) return AdminRefusal(name.error());
  const Result<HostedDatabase*> database = databases.FindOrAdd(AccessKeyOf(request));
  if (!database) return AdminRefusal(database.error());
  AdminReply reply = route->answer({**database, *name, request.body});
  if (route->method != "GET" && !databases.options().directory.empty())
    LogChange(request, databases.options(), reply);
  return reply ? AdminResponse(200, std::move(*reply)) : AdminRefusal(reply.error());
}

}  // namespace growler::server
