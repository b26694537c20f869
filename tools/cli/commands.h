#pragma once

#include "tools/cli/command.h"

namespace growler::cli {

void DeclareCatalog(Command& root);
void DeclareCheck(Command& root);
void DeclareExport(Command& root);
void DeclareFuzz(Command& root);
void DeclareImport(Command& root);
void DeclareLake(Command& root);
void DeclareRace(Command& root);
void DeclareReplay(Command& root);
void DeclareServe(Command& root);
void DeclareSim(Command& root);

// Gives those of `serve` the second dash that they are declared with.
void RespellDynamoDbLocalFlags(std::vector<std::string>& arguments);

}  // namespace growler::cli
