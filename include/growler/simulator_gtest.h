// GoogleTest assertions on a verdict. Include <gtest/gtest.h> first.
//
//   EXPECT_NO_VIOLATION(growler::sim::Explore(options, scenario));
#pragma once

#include "growler/simulator.h"

namespace growler::sim::internal {

// Anything but a clean verdict fails, and prints its report.
template <typename AssertionResult>
AssertionResult IsClean(const Verdict& verdict) {
  return AssertionResult(verdict.kind == Verdict::Kind::kClean) << '\n' << verdict.report;
}

}  // namespace growler::sim::internal

#define EXPECT_NO_VIOLATION(...) \
  EXPECT_TRUE(::growler::sim::internal::IsClean<::testing::AssertionResult>(__VA_ARGS__))
#define ASSERT_NO_VIOLATION(...) \
  ASSERT_TRUE(::growler::sim::internal::IsClean<::testing::AssertionResult>(__VA_ARGS__))
