#include "tools/race/run/quoting.h"

#include <algorithm>
#include <array>
#include <cctype>

#include <fmt/format.h>

#include "core/base/text.h"

namespace growler::race {
namespace {

constexpr std::size_t kLinesSearched = 2000;

// As in "KeyError: 'n'", "Error [ERR_X]: ...", "Caused by: java.io.IOException" or "panic: ...".
bool NamesAnException(std::string_view line) {
  constexpr std::array<std::string_view, 3> kStarts{"Exception in thread ",
                                                    "Caused by: ", "panic: "};
  const auto begins_it = [line](std::string_view start) { return line.starts_with(start); };
  if (std::ranges::any_of(kStarts, begins_it)) return true;
  const std::string_view name = line.substr(0, line.find_first_of(": \t("));
  return name.ends_with("Error") || name.ends_with("Exception");
}

// The frames of a stack trace follow its exception, except in Python.
bool IsFrame(std::string_view line) {
  const std::size_t text = line.find_first_not_of(" \t");
  return text > 0 && text != std::string_view::npos && line.substr(text).starts_with("at ");
}

// `lines` must not be empty.
std::size_t PlaceOfMessage(const std::vector<std::string>& lines) {
  const auto is_flush_left = [](std::string_view line) {
    return !line.empty() && std::isspace(static_cast<unsigned char>(line.front())) == 0;
  };
  for (std::size_t i = lines.size(); i-- > 0;) {
    if (!is_flush_left(lines[i])) continue;
    const bool ends_a_traceback =
        i > 1 && (lines[i - 1].starts_with("  File \"") || lines[i - 1].starts_with("    ")) &&
        lines[i].find(':') != std::string::npos;
    if (NamesAnException(lines[i]) || ends_a_traceback ||
        (i + 1 < lines.size() && IsFrame(lines[i + 1]))) {
      return i;
    }
  }
  return lines.size() - 1;
}

}  // namespace

std::string Printable(std::string_view text) {
  constexpr std::size_t kLongestLine = 400;
  std::size_t size = std::min(text.size(), kLongestLine);
  const auto is_within_a_character = [text](std::size_t at) { return (text[at] & 0xc0) == 0x80; };
  while (size < text.size() && size > kLongestLine - 3 && is_within_a_character(size)) --size;
  std::string line(text.substr(0, size));
  std::ranges::replace(line, '\t', ' ');  // Stack traces are indented with it.
  return EscapeControls(line) + (size < text.size() ? "..." : "");
}

std::vector<std::string> LastLines(std::string_view text, std::size_t count) {
  std::vector<std::string> lines;
  while (lines.size() < count) {
    text = text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
    if (text.empty()) break;
    const std::size_t begin = text.rfind('\n') + 1;
    lines.emplace_back(text.substr(begin));
    text = text.substr(0, begin);
  }
  std::ranges::reverse(lines);
  return lines;
}

std::string MessageOf(const ExitInfo& exit_info) {
  const std::vector<std::string> lines = LastLines(exit_info.errors, kLinesSearched);
  return lines.empty() ? "" : lines[PlaceOfMessage(lines)];
}

std::vector<std::string> Quoted(const ExitInfo& exit_info) {
  constexpr std::size_t kLinesOfEach = 10;
  constexpr std::size_t kLinesOfMessage = 4;
  std::vector<std::string> quoted;
  for (const std::string& line : LastLines(exit_info.output, kLinesOfEach))
    quoted.push_back("| " + Printable(line));
  const std::vector<std::string> errors = LastLines(exit_info.errors, kLinesSearched);
  const std::size_t tail = errors.size() - std::min(errors.size(), kLinesOfEach);
  const std::size_t message = errors.empty() ? 0 : PlaceOfMessage(errors);
  for (std::size_t i = std::min(message, tail); i < errors.size(); ++i) {
    if (i == message + kLinesOfMessage && i < tail) {
      quoted.emplace_back("...");
      i = tail;
    }
    quoted.push_back("| " + Printable(errors[i]));
  }
  if (quoted.empty()) quoted.emplace_back("It printed nothing.");
  for (const std::string& refusal : exit_info.refusals)
    quoted.push_back(
        Printable(fmt::format("Growler refused {}, which it does not serve.", refusal)));
  return quoted;
}

Failure BlameWithOutput(const std::string& cause, const ExitInfo& exit_info) {
  return Fail(ErrorCode::kInvalidArgument, "{}\n  {}", cause, fmt::join(Quoted(exit_info), "\n  "));
}

}  // namespace growler::race
