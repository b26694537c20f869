// Making errors, passing them up, and asserting what must hold.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "growler/result.h"

namespace growler {

Failure FailWith(ErrorCode code, std::string message);

template <typename... Args>
Failure Fail(ErrorCode code, fmt::format_string<Args...> format, Args&&... args) {
  return FailWith(code, fmt::format(format, std::forward<Args>(args)...));
}

// An IllegalArgumentException.
template <typename... Args>
Failure BadArgument(fmt::format_string<Args...> format, Args&&... args) {
  return Fail(ErrorCode::kInvalidArgument, format, std::forward<Args>(args)...);
}

// A ValidationException.
template <typename... Args>
Failure Invalid(fmt::format_string<Args...> format, Args&&... args) {
  return Fail(ErrorCode::kValidation, format, std::forward<Args>(args)...);
}

// A ValidationException under the heading that DynamoDB gives to most of them.
template <typename... Args>
Failure InvalidParameter(fmt::format_string<Args...> format, Args&&... args) {
  return Invalid("One or more parameter values were invalid: {}",
                 fmt::format(format, std::forward<Args>(args)...));
}

// A TransactionCanceledException, from one reason for each action.
Failure TransactionCancelled(std::vector<CancellationReason> reasons);

[[noreturn]] void CheckFailed(const char* condition, const char* file, int line);

}  // namespace growler

// For mistakes in Growler, never for bad input. Stays on in optimised builds.
#define GROWLER_CHECK(condition) \
  ((condition) ? void() : ::growler::CheckFailed(#condition, __FILE__, __LINE__))

#define GROWLER_RETURN_IF_ERROR(...)                                \
  do {                                                              \
    if (auto growler_status = (__VA_ARGS__); !growler_status) {     \
      return ::growler::Failure(std::move(growler_status.error())); \
    }                                                               \
  } while (false)

#define GROWLER_ASSIGN_OR_RETURN(target, ...) \
  GROWLER_ASSIGN_OR_RETURN_VIA(GROWLER_JOIN(growler_result_, __LINE__), target, __VA_ARGS__)

#define GROWLER_ASSIGN_OR_RETURN_VIA(result, target, ...)                \
  auto result = (__VA_ARGS__);                                           \
  if (!(result)) return ::growler::Failure(std::move((result).error())); \
  target = std::move(*(result))

#define GROWLER_JOIN(a, b) GROWLER_JOIN_EXPANDED(a, b)
#define GROWLER_JOIN_EXPANDED(a, b) a##b
