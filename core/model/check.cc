#include "core/model/check.h"

#include <cstdio>
#include <cstdlib>

namespace growler {

Failure FailWith(ErrorCode code, std::string message) {
  return Failure(Error{.code = code, .message = std::move(message)});
}

void CheckFailed(const char* condition, const char* file, int line) {
  fmt::print(stderr, "growler: internal error at {}:{}: {} does not hold\n", file, line, condition);
  std::abort();
}

}  // namespace growler
