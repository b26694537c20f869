// What importing and exporting have in common.
#pragma once

#include <functional>
#include <string>

#include "core/base/retry.h"
#include "growler/dynamo.h"
#include "growler/env.h"

namespace growler::engine {
class StagedImport;
}

namespace growler::transfer {

struct Job {
  Dynamo& dynamo;
  Env& env;
  std::string table;
  std::function<void(double fraction)> show_progress;
  // If `dynamo` is an engine in this process: where an import can wait, to be whole or nothing.
  engine::StagedImport* staging = nullptr;
};

// About ten seconds in all, for a request that is safe to send twice.
inline constexpr RetryPolicy kJobRetries{.max_tries = 14, .first_ceiling = Duration(20)};

// Sends the request again while its errors are of a kind that passes. Fails once interrupted.
Result<Response> CallWithRetries(const Job& job, const Request& request);

Result<TableDescription> DescribeJobTable(const Job& job);

}  // namespace growler::transfer
