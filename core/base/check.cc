#include "core/base/check.h"

#include <cstdio>
#include <cstdlib>

#include "core/base/text.h"

namespace growler {

Failure FailWith(ErrorCode code, std::string message) {
  return Failure(Error{.code = code, .message = std::move(message)});
}

Failure TransactionCancelled(std::vector<CancellationReason> reasons) {
  Failure failure =
      Fail(ErrorCode::kTransactionCanceled,
           "Transaction cancelled, please refer cancellation reasons for specific reasons [{}]",
           JoinWithCommas(reasons, [](const CancellationReason& reason) { return reason.code; }));
  failure.value().reasons = std::move(reasons);
  return failure;
}

void CheckFailed(const char* condition, const char* file, int line) {
  fmt::print(stderr, "growler: internal error at {}:{}: {} does not hold\n", file, line, condition);
  std::abort();
}

}  // namespace growler
