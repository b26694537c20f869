// The server's log, on standard error. Safe to call from several threads.
#pragma once

#include <string_view>

namespace growler::server {

// Adds one line, with its control characters escaped, and never waits for a reader. While 1 MB of
// lines is unread, further ones are dropped, and a later line says how many.
void Log(std::string_view line);

// Waits until all lines are written, or until the reader has taken none for a second.
void FlushLog();

}  // namespace growler::server
