#pragma once

#include "tools/cli/command.h"

namespace growler::cli {

void DeclareCatalog(Command& root);
void DeclareReplay(Command& root);
void DeclareServe(Command& root);
void DeclareSim(Command& root);

}  // namespace growler::cli
