#include "store/os/interrupt.h"

#include <atomic>
#include <csignal>

#include "core/base/check.h"

namespace growler {
namespace {

std::atomic<int> noted_signal = 0;

}  // namespace

void CatchInterrupts(SecondSignal second) {
  struct sigaction action{};
  action.sa_handler = [](int received) { noted_signal = received; };
  action.sa_flags = SA_RESTART;
  if (second == SecondSignal::kEndsProcess) action.sa_flags |= static_cast<int>(SA_RESETHAND);
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  struct sigaction on_hang_up{};
  sigaction(SIGHUP, nullptr, &on_hang_up);
  if (on_hang_up.sa_handler != SIG_IGN) sigaction(SIGHUP, &action, nullptr);
}

bool IsInterrupted() { return noted_signal != 0; }

Status FailIfInterrupted() {
  return IsInterrupted() ? Fail(ErrorCode::kIo, "Interrupted") : Status();
}

void RaiseIfInterrupted() {
  const int received = noted_signal;
  if (received == 0) return;
  std::signal(received, SIG_DFL);
  std::raise(received);
}

}  // namespace growler
