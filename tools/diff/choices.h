#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <vector>

#include "core/base/split_mix.h"

namespace growler::diff {

// Where a run's decisions come from. Any answers make a lawful run that ends, so they may as well
// be a fuzzer's bytes.
class Choices {
 public:
  virtual ~Choices() = default;

  // From 0 to bound - 1.
  virtual std::size_t Below(std::size_t bound) = 0;

  bool OneIn(std::size_t odds) { return Below(odds) == odds - 1; }
  template <typename T>
  T Among(std::initializer_list<T> options) {
    return options.begin()[Below(options.size())];
  }
  template <typename T>
  T Among(const std::vector<T>& options) {
    return options[Below(options.size())];
  }
};

class SeededChoices final : public Choices {
 public:
  explicit SeededChoices(std::uint64_t seed) : random_(seed) {}

  std::size_t Below(std::size_t bound) override { return random_.Below(bound); }

 private:
  SplitMix random_;
};

}  // namespace growler::diff
