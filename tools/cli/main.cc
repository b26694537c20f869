#include <algorithm>
#include <csignal>

#include "tools/cli/commands.h"
#include "tools/race/process/supervisor.h"

int main(int argc, char** argv) {
  using namespace growler::cli;
  std::vector<std::string> arguments(argv + std::min(argc, 1), argv + argc);
  if (!arguments.empty() && arguments.front() == growler::race::kSupervisorFlag)
    growler::race::RunSupervisor(std::span(arguments).subspan(1));
  std::signal(SIGXFSZ, SIG_IGN);  // A write past `ulimit -f` then fails as on a full disk.
  RespellDynamoDbLocalFlags(arguments);
  return static_cast<int>(Run(arguments, [&arguments](Command& root) {
    DeclareServe(root);
    // Declaring the others would take a tenth of a server's start.
    if (!arguments.empty() && arguments.front() == "serve") return;
    DeclareImport(root);
    DeclareExport(root);
    DeclareCheck(root);
    DeclareCatalog(root);
    DeclareLake(root);
    DeclareRace(root);
    DeclareSim(root);
    DeclareReplay(root);
    DeclareFuzz(root);
  }));
}
