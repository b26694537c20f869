#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <thread>
#include <vector>

namespace growler::lake {

// Calls work(0) to work(count - 1), at most `jobs` at a time. One job uses no other thread.
template <typename Work>
void InParallel(std::size_t count, std::size_t jobs, const Work& work) {
  std::atomic<std::size_t> next = 0;
  const auto drain = [&] {
    for (std::size_t index = next++; index < count; index = next++) work(index);
  };
  std::vector<std::jthread> others;
  while (others.size() + 1 < std::min(count, jobs)) others.emplace_back(drain);
  drain();
}

}  // namespace growler::lake
