#include <cstdio>
#include <limits>
#include <memory>

#include "core/model/check.h"
#include "growler/database.h"
#include "tools/cli/commands.h"
#include "tools/server/dynamo_service.h"
#include "tools/server/http_server.h"

namespace growler::cli {
namespace {

constexpr std::uint16_t kDefaultPort = 8000;

struct ServeArguments {
  std::optional<std::uint64_t> port;
  DatabaseOptions database;
  bool json = false;
};

Status Serve(const ServeArguments& arguments) {
  // The port comes first, so that a busy one leaves no new data directory behind.
  const auto port = static_cast<std::uint16_t>(arguments.port.value_or(kDefaultPort));
  GROWLER_ASSIGN_OR_RETURN(const auto server, server::HttpServer::Listen(port));
  GROWLER_ASSIGN_OR_RETURN(Database database, Database::Open(arguments.database));
  server::DynamoService service(database, *server, SystemEnv(), arguments.database.sync);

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
  serve.Flag("--json", arguments->json, "Print the endpoint as JSON");
  serve.OnRun([arguments] {
    const Status status = Serve(*arguments);
    return status ? ExitStatus::kSuccess : Report(status.error());
  });
}

}  // namespace growler::cli
