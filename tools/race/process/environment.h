#pragma once

#include <map>
#include <string>
#include <vector>

namespace growler::race {

// This process's environment with `own` added, changed so that an AWS SDK finds only `endpoint`,
// and no account of the user's. Each entry is NAME=VALUE.
std::vector<std::string> EnvironmentFor(const std::string& endpoint,
                                        const std::map<std::string, std::string>& own);

}  // namespace growler::race
