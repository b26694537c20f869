#include <algorithm>
#include <cstdio>
#include <limits>
#include <memory>

#include "core/model/check.h"
#include "growler/database.h"
#include "sim/chaos.h"
#include "tools/cli/commands.h"
#include "tools/server/dynamo_service.h"
#include "tools/server/http_server.h"

namespace growler::cli {
namespace {

constexpr std::uint16_t kDefaultPort = 8000;
constexpr std::uint64_t kDefaultOdds = 40;
constexpr std::uint64_t kMaxNumber = std::numeric_limits<std::uint64_t>::max();

struct ServeArguments {
  std::optional<std::uint64_t> port;
  DatabaseOptions database;
  std::optional<std::uint64_t> chaos;
  std::string faults = "all";
  std::optional<std::uint64_t> max_faults;
  std::optional<std::uint64_t> odds;
  bool json = false;
};

Result<sim::ChaosOptions> ChaosOf(const ServeArguments& arguments) {
  GROWLER_ASSIGN_OR_RETURN(const sim::Faults faults, sim::ParseFaults(arguments.faults));
  for (const sim::Fault fault :
       {sim::Fault::kCrash, sim::Fault::kClockSkew, sim::Fault::kLongPause}) {
    const bool part_of_all =
        sim::AllFaults().contains(fault) && std::ranges::includes(faults, sim::AllFaults());
    if (faults.contains(fault) && !part_of_all) {
      return Fail(ErrorCode::kInvalidArgument, "{} befalls a client, so a server cannot cause it",
                  sim::NameOf(fault));
    }
  }
  return sim::ChaosOptions{.seed = arguments.chaos.value_or(0),
                           .plan = {faults, arguments.max_faults.value_or(kMaxNumber)},
                           .odds = arguments.odds.value_or(kDefaultOdds),
                           .log = [](const std::string& line) {
                             std::fputs(("chaos: " + line + '\n').c_str(), stderr);
                           }};
}

Result<std::unique_ptr<Dynamo>> Open(const ServeArguments& arguments) {
  if (arguments.chaos) {
    GROWLER_ASSIGN_OR_RETURN(sim::ChaosOptions chaos, ChaosOf(arguments));
    return sim::OpenWithChaos(arguments.database, SystemEnv(), std::move(chaos));
  }
  GROWLER_ASSIGN_OR_RETURN(Database database, Database::Open(arguments.database));
  return std::unique_ptr<Dynamo>(std::make_unique<Database>(std::move(database)));
}

Status Serve(const ServeArguments& arguments) {
  // The port comes first, so that a busy one leaves no new data directory behind.
  const auto port = static_cast<std::uint16_t>(arguments.port.value_or(kDefaultPort));
  GROWLER_ASSIGN_OR_RETURN(const auto server, server::HttpServer::Listen(port));
  GROWLER_ASSIGN_OR_RETURN(const std::unique_ptr<Dynamo> dynamo, Open(arguments));
  using Waits = server::DynamoService::Waits;
  const Waits waits = arguments.database.sync ? Waits::kWrites : Waits::kNone;
  server::DynamoService service(*dynamo, *server, SystemEnv(),
                                arguments.chaos ? Waits::kAll : waits);

  const std::string url = fmt::format("http://127.0.0.1:{}", server->port());
  if (arguments.json) {
    fmt::print("{{\"endpoint\":\"{}\"}}\n", url);
  } else {
    fmt::print("listening on {}\n", url);
  }
  std::fflush(stdout);
  server->Run(service);
  return {};
}

}  // namespace

void DeclareServe(Command& root) {
  const auto arguments = std::make_shared<ServeArguments>();
  Command serve = root.Subcommand("serve", "Serve DynamoDB's HTTP protocol on 127.0.0.1",
                                  "growler serve --port 8000 --data ./data");
  serve.Number("--port", arguments->port, 0, std::numeric_limits<std::uint16_t>::max(),
               "Port to listen on (default 8000); 0 picks a free one");
  const Option data = serve.Text("--data", "DIR", arguments->database.directory,
                                 "Keep the tables in this directory (default: in memory)");
  serve.Flag("--sync", arguments->database.sync, "Wait for the disk before answering a write")
      .Needs(data);
  const Option chaos = serve.Number("--chaos", arguments->chaos, 0, kMaxNumber,
                                    "Misbehave as DynamoDB may, with faults drawn from this seed");
  serve.Text("--faults", "LIST", arguments->faults, "all (default), or names from sim --list")
      .Needs(chaos);
  serve
      .Number("--fault-odds", arguments->odds, 1, kMaxNumber,
              fmt::format("A fault takes one in N chances (default {}); lag and slowness 8 in N",
                          kDefaultOdds))
      .Needs(chaos);
  serve.Number("--max-faults", arguments->max_faults, 0, kMaxNumber, "Behave after so many faults")
      .Needs(chaos);
  serve.Flag("--json", arguments->json, "Print the endpoint as JSON");
  serve.OnRun([arguments] {
    const Status status = Serve(*arguments);
    return status ? ExitStatus::kSuccess : Report(status.error());
  });
}

}  // namespace growler::cli
