#pragma once

#include "tools/cli/command.h"

namespace growler::cli {

void DeclareServe(Command& root);

}  // namespace growler::cli
