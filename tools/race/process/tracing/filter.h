#pragma once

namespace growler::race {

// A descriptor of /dev/urandom is moved into this range, so that no other read has to stop.
inline constexpr int kFirstRandomDescriptor = 1000;
inline constexpr int kRandomDescriptors = 24;

// From here on, this process and all that it starts stop for their tracer at each system call that
// reads a clock, waits for a time, draws random bytes, or has an effect outside the process.
bool InstallFilter(bool stops_at_input);

}  // namespace growler::race
