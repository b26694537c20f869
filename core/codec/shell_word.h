#pragma once

#include <string>

namespace growler {

// As one word of a shell command.
inline std::string ForShell(const std::string& word) {
  if (word.find_first_of(" \t\n'\"\\$`&;|<>()[]{}*?!#~") == std::string::npos) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

}  // namespace growler
