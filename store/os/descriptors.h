// How the process's file descriptors are shared out, so that connections cannot starve storage.
#pragma once

#include <cstddef>

namespace growler {

// Raises the soft limit to the hard one. For a program to call, not the library: the limit is the
// whole process's.
void RaiseDescriptorLimit();

// Shares of the soft limit as it is now.
int MaxStorageFiles();
std::size_t MaxConnections();

}  // namespace growler
