#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

namespace growler::sim {

// Keeps the stacks of finished fibers, since mapping a guarded stack costs a thousand switches.
// Must outlive its fibers.
class StackPool {
 public:
  StackPool() = default;
  StackPool(const StackPool&) = delete;
  StackPool& operator=(const StackPool&) = delete;
  ~StackPool();

 private:
  friend class Fiber;
  class Allocator;

  struct Stack {
    void* top;
    std::size_t size;
  };

  std::vector<Stack> idle_;
};

// A function with its own stack, which takes turns with its owner on one thread.
//
// The fibers of a thread share its locks, so a body must not suspend while it holds a mutex.
class Fiber {
 public:
  // The body starts at the first Resume.
  Fiber(StackPool& stacks, std::function<void()> body);
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  // Unwinds an unfinished body by throwing through it, so a `catch (...)` there must rethrow.
  ~Fiber();

  // Runs the body until it suspends or ends. An exception that ends it is thrown again here.
  void Resume();
  // For the body: returns at the next Resume.
  void Suspend();

  [[nodiscard]] bool finished() const;

 private:
  struct Contexts;

  std::unique_ptr<Contexts> contexts_;
};

}  // namespace growler::sim
