#include "sim/runtime/fiber.h"

#include <cstring>
#include <exception>
#include <utility>

#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <cxxabi.h>

#include "core/base/check.h"

namespace context = boost::context;

#ifdef BOOST_USE_UCONTEXT
// Only this variant of Boost.Context tells AddressSanitizer about a switch, and Debian's library is
// built without the one function that it needs.
context::detail::fiber_activation_record*&
context::detail::fiber_activation_record::current() noexcept {
  thread_local fiber_activation_record root;
  thread_local fiber_activation_record* active = &root;
  return active;
}
#endif

namespace growler::sim {
namespace {

// Only the pages that a fiber touches take memory.
constexpr std::size_t kStackBytes = std::size_t{1} << 20;

context::stack_context ContextOf(void* top, std::size_t size) {
  context::stack_context stack;
  stack.sp = top;
  stack.size = size;
  return stack;
}

// A thread's exceptions in flight, as the Itanium C++ ABI lays them out. Each fiber has its own, so
// that a body may suspend inside a catch block.
struct ExceptionState {
  void* caught = nullptr;
  unsigned int uncaught = 0;

  void SwapWithThread() {
    const ExceptionState mine = *this;
    void* threads = abi::__cxa_get_globals();
    std::memcpy(this, threads, sizeof mine);
    std::memcpy(threads, &mine, sizeof mine);
  }
};

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): Boost's StackAllocator concept names the methods.
class StackPool::Allocator {
 public:
  explicit Allocator(StackPool& pool) : idle_(&pool.idle_) {}

  context::stack_context allocate() {
    if (idle_->empty()) return context::protected_fixedsize_stack(kStackBytes).allocate();
    const Stack stack = idle_->back();
    idle_->pop_back();
    return ContextOf(stack.top, stack.size);
  }

  void deallocate(context::stack_context& stack) { idle_->push_back({stack.sp, stack.size}); }

 private:
  std::vector<Stack>* idle_;
};
// NOLINTEND(readability-identifier-naming)

StackPool::~StackPool() {
  for (const Stack& idle : idle_) {
    context::stack_context stack = ContextOf(idle.top, idle.size);
    context::protected_fixedsize_stack(kStackBytes).deallocate(stack);
  }
}

struct Fiber::Contexts {
  std::exception_ptr thrown;
  ExceptionState exceptions;
  context::fiber owner;  // Set while the body runs.
  context::fiber body;   // Set while it does not, until it ends.
};

Fiber::Fiber(StackPool& stacks, std::function<void()> body)
    : contexts_(std::make_unique<Contexts>()) {
  auto enter = [&contexts = *contexts_, body = std::move(body)](context::fiber&& owner) {
    contexts.owner = std::move(owner);
    try {
      body();
    } catch (const context::detail::forced_unwind&) {
      throw;
    } catch (...) {
      contexts.thrown = std::current_exception();
    }
    return std::move(contexts.owner);
  };
  contexts_->body =
      context::fiber(std::allocator_arg, StackPool::Allocator(stacks), std::move(enter));
}

Fiber::~Fiber() {
  contexts_->exceptions.SwapWithThread();
  contexts_->body = {};
  contexts_->exceptions.SwapWithThread();
}

void Fiber::Resume() {
  GROWLER_CHECK(!finished());
  contexts_->exceptions.SwapWithThread();
  contexts_->body = std::move(contexts_->body).resume();
  contexts_->exceptions.SwapWithThread();
  if (contexts_->thrown) std::rethrow_exception(contexts_->thrown);
}

void Fiber::Suspend() { contexts_->owner = std::move(contexts_->owner).resume(); }

bool Fiber::finished() const { return !contexts_->body && !contexts_->owner; }

}  // namespace growler::sim
