// Ctrl-C and its like. For a program to call, not the library: signals are the whole process's.
#pragma once

#include <cstdint>

#include "growler/result.h"

namespace growler {

enum class SecondSignal : std::uint8_t { kEndsProcess, kIsCaught };

// From here on SIGINT, SIGTERM and SIGHUP are only noted, so that the program can tidy up and say
// how far it got. Under nohup, SIGHUP stays ignored.
void CatchInterrupts(SecondSignal second = SecondSignal::kEndsProcess);

// These two are thread-safe.
bool IsInterrupted();
Status FailIfInterrupted();

// Ends the process by the signal that was noted, if there was one.
void RaiseIfInterrupted();

}  // namespace growler
