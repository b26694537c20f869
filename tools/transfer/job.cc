#include "tools/transfer/job.h"

#include "core/base/check.h"
#include "core/base/retry.h"
#include "store/os/interrupt.h"

namespace growler::transfer {

Result<Response> CallWithRetries(const Job& job, const Request& request) {
  return Retry(job.env, kJobRetries, [&]() -> Result<Response> {
    GROWLER_RETURN_IF_ERROR(FailIfInterrupted());
    return job.dynamo.Call(request);
  });
}

Result<TableDescription> DescribeJobTable(const Job& job) {
  const DescribeTableRequest describe{.table = job.table};
  Result<Response> response = CallWithRetries(job, describe);
  // A new table is CREATING for a while, and may be denied at first.
  constexpr int kMaxDenials = 5;
  int denials = 0;
  const auto may_be_new = [&] {
    if (!response)
      return response.error().code == ErrorCode::kResourceNotFound && ++denials <= kMaxDenials;
    return std::get<DescribeTableResponse>(*response).table.status == TableStatus::kCreating;
  };
  for (Backoff backoff(job.env, kJobRetries); may_be_new() && backoff.Wait();)
    response = CallWithRetries(job, describe);
  if (response) return std::get<DescribeTableResponse>(std::move(*response)).table;
  if (response.error().code != ErrorCode::kResourceNotFound) return Failure(response.error());
  return Fail(ErrorCode::kResourceNotFound, "There is no table named {}", job.table);
}

}  // namespace growler::transfer
