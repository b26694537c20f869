// Takes the place of this folder on a processor other than x86-64.
#include <cerrno>

#include "tools/race/process/process_tree.h"

namespace growler::race {

std::unique_ptr<ProcessTree> NewTracedTree(const SupervisorSettings& /*settings*/) {
  errno = ENOSYS;
  GiveUp("tracing on this processor");
}

}  // namespace growler::race
