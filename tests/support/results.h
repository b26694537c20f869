// Assertions on Result, and readable failures for Growler's types.
#pragma once

#include <ostream>
#include <string_view>
#include <utility>

#include <gtest/gtest.h>

#include "growler/result.h"

namespace growler {

inline void PrintTo(const Value& value, std::ostream* out) { *out << ToString(value); }
inline void PrintTo(const Item& item, std::ostream* out) { *out << ToString(item); }
inline void PrintTo(const Decimal& number, std::ostream* out) { *out << number.ToString(); }
inline void PrintTo(ErrorCode code, std::ostream* out) { *out << NameOf(code); }

template <typename T>
testing::AssertionResult IsOk(const Result<T>& result) {
  if (result) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << NameOf(result.error().code) << ": " << result.error().message;
}

// Whether the result is an error with this code, and with `fragment` in its message.
template <typename T>
testing::AssertionResult Fails(const Result<T>& result, ErrorCode code,
                               std::string_view fragment = "") {
  if (result) return testing::AssertionFailure() << "it succeeded";
  const Error& error = result.error();
  if (error.code == code && error.message.find(fragment) != std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << NameOf(error.code) << ": " << error.message;
}

// The result's value. An error fails the test and ends it.
template <typename T>
T Must(Result<T> result) {
  EXPECT_TRUE(IsOk(result));
  return std::move(result).value();
}

}  // namespace growler

#define ASSERT_OK(...) ASSERT_TRUE(::growler::IsOk(__VA_ARGS__))
#define EXPECT_OK(...) EXPECT_TRUE(::growler::IsOk(__VA_ARGS__))
