#include "tools/transfer/job.h"

#include <atomic>
#include <csignal>

#include "core/base/check.h"

namespace growler::transfer {
namespace {

std::atomic<bool> interrupted = false;

bool MayPass(const Error& error) {
  return error.outcome_unknown() || error.code == ErrorCode::kThrottling ||
         error.code == ErrorCode::kProvisionedThroughputExceeded ||
         error.code == ErrorCode::kRequestLimitExceeded;
}

}  // namespace

Result<Response> CallPatiently(const Job& job, const Request& request) {
  for (Patience patience(job.env);;) {
    GROWLER_RETURN_IF_ERROR(FailIfInterrupted());
    Result<Response> response = job.dynamo.Call(request);
    if (response || !MayPass(response.error()) || !patience.Wait()) return response;
  }
}

Status FailIfInterrupted() { return interrupted ? Fail(ErrorCode::kIo, "Interrupted") : Status(); }

Result<TableDescription> DescribeJobTable(const Job& job) {
  const DescribeTableRequest describe{.table = job.table};
  Result<Response> response = CallPatiently(job, describe);
  // A new table is CREATING for a while, and may be denied at first.
  constexpr int kMaxDenials = 5;
  int denials = 0;
  const auto may_be_new = [&] {
    if (!response)
      return response.error().code == ErrorCode::kResourceNotFound && ++denials <= kMaxDenials;
    return std::get<DescribeTableResponse>(*response).table.status == TableStatus::kCreating;
  };
  for (Patience patience(job.env); may_be_new() && patience.Wait();)
    response = CallPatiently(job, describe);
  if (response) return std::get<DescribeTableResponse>(std::move(*response)).table;
  if (response.error().code != ErrorCode::kResourceNotFound) return Failure(response.error());
  return Fail(ErrorCode::kResourceNotFound, "There is no table named {}", job.table);
}

void CatchInterrupts() {
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { interrupted = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaction(signal, &action, nullptr);
}

}  // namespace growler::transfer
