// Resource policies are checked for their form, kept and returned. They decide no request.
#pragma once

#include <string>

#include "core/engine/storage/schema.h"
#include "growler/result.h"

namespace growler::engine {

// The same document again keeps its revision.
Status SetPolicy(const std::string& document, Env& env, Policy& policy);

}  // namespace growler::engine
