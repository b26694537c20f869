#include "tools/race/process/tracing/proxy_thread.h"

#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "tools/race/process/protocol.h"

namespace growler::race {

// It inherits the mask, so no signal for the process goes to it.
std::optional<ProxyThread> ProxyThread::AddTo(const Tracee& tracee, Stops& stops, Address code) {
  const std::uint64_t mask = tracee.BlockSignals();
  const std::int64_t id = tracee.Inject(
      stops, code, SYS_clone, {CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD});
  tracee.BlockSignals(mask);
  ProxyThread proxy(Tracee(static_cast<pid_t>(id)), code);
  if (id <= 0 || !stops.Of(proxy.tracee_.id())) return std::nullopt;
  const std::int64_t page = proxy.Call(
      stops, SYS_mmap, {0, kPageBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS});
  proxy.scratch_ = page;
  return page > 0 ? std::optional(proxy) : std::nullopt;
}

}  // namespace growler::race
