// Showing what a program printed.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/race/run/actor_process.h"

namespace growler::race {

// One line of valid UTF-8, with its control characters escaped, and cut short if it is long.
std::string Printable(std::string_view text);

// The last few lines that are not blank.
std::vector<std::string> LastLines(std::string_view text, std::size_t count);

// The line of its errors that says why it failed: the last that names an exception, or else just
// the last. Node.js, Java and Go go on for many lines after that. Empty if it wrote no errors.
std::string MessageOf(const ExitInfo& exit_info);

// The end of its output and of its errors, with the message, each line after "| ". Then what
// Growler refused it.
std::vector<std::string> Quoted(const ExitInfo& exit_info);

// An error that is `cause` and then what the program printed.
Failure BlameWithOutput(const std::string& cause, const ExitInfo& exit_info);

}  // namespace growler::race
