#pragma once

#include <cstddef>

#include "core/base/check.h"

namespace growler::wire {

// Counts the members of a body's lists and maps. Three bytes of JSON can stand for a hundred times
// as many in memory, so the size of a body is not bound enough.
class ElementBudget {
 public:
  // Whether there was room for one more.
  template <typename T>
  bool Add() {
    return sizeof(T) <= sizeof(Value) ? ++values_ <= kMaxValues : ++entries_ <= kMaxEntries;
  }

  void RemoveValues(std::size_t count) { values_ -= count; }

  [[nodiscard]] Status Check() const {
    if (values_ > kMaxValues) return Invalid("The body holds more than {} values", kMaxValues);
    if (entries_ <= kMaxEntries) return {};
    return Invalid("The body holds more than {} actions, statements, conditions or the like",
                   kMaxEntries);
  }

 private:
  static constexpr std::size_t kMaxValues = 2'000'000;
  static constexpr std::size_t kMaxEntries = 20'000;

  std::size_t values_ = 0;
  std::size_t entries_ = 0;
};

}  // namespace growler::wire
