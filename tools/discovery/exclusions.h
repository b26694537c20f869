#pragma once

#include <functional>
#include <string>
#include <vector>

#include "growler/result.h"

namespace growler::discovery {

// Whether a pattern matches a folder's whole URL, with or without a closing slash. A local one may
// match its path instead. The patterns have Perl's syntax, which is nearly Java's.
Result<std::function<bool(const std::string& url)>> ExclusionsOf(
    const std::vector<std::string>& patterns);

}  // namespace growler::discovery
