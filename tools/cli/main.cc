#include "tools/cli/commands.h"

int main(int argc, char** argv) {
  using namespace growler::cli;
  return static_cast<int>(Run(argc, argv, [](Command& root) {
    DeclareServe(root);
    DeclareCatalog(root);
    DeclareSim(root);
    DeclareReplay(root);
  }));
}
