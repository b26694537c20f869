// How the server's process uses memory.
#pragma once

namespace growler::server {

// `ulimit -v` and `-d` count what a thread reserves and never uses: 8 MB for its stack, and 64 MB
// for a heap of its own. Under such a cap, this makes later threads reserve less.
void FitThreadsToMemoryCap();

// Or else the memory of each large reply goes back to the system, and is faulted in for the next.
void KeepMemoryBetweenRequests();

}  // namespace growler::server
