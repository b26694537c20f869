#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "growler/result.h"

namespace CLI {  // NOLINT(readability-identifier-naming): CLI11's own name.
class App;
class Option;
}  // namespace CLI

namespace growler::cli {

enum class ExitStatus : std::uint8_t {
  kSuccess = 0,
  kFailure = 1,       // A violation, or an operation that failed.
  kBadUsage = 2,      // Bad arguments or input.
  kInconclusive = 3,  // A search found no violation, but left something untested.
};

// Prints "growler: MESSAGE" to standard error, with its control characters escaped but for the
// breaks before indented lines. Returns the status that fits the error.
ExitStatus Report(const Error& error);

class Option {
 public:
  explicit Option(CLI::Option* option) : option_(option) {}

  Option& Required();
  Option& Hidden();  // From the help.
  Option& OneOf(const std::vector<std::string>& choices);
  Option& Excludes(const Option& other);
  Option& Needs(const Option& other);

 private:
  CLI::Option* option_;
};

// Declares a command's arguments. A thin layer over CLI11, whose header is slow to compile.
//
// A name such as "--port" is an option, and one such as "TABLE" is positional. `placeholder` stands
// for the value in the help. Targets keep their values as defaults, and must live as long as the
// action: let the action own them.
class Command {
 public:
  using Action = std::function<ExitStatus()>;

  Command(CLI::App* app, Action* chosen) : app_(app), chosen_(chosen) {}

  Command Subcommand(const std::string& name, const std::string& summary,
                     const std::string& example);

  Option Flag(const std::string& name, bool& target, const std::string& help);
  Option Text(const std::string& name, const std::string& placeholder, std::string& target,
              const std::string& help);
  // An option that may be repeated, or all remaining positional arguments.
  Option Texts(const std::string& name, const std::string& placeholder,
               std::vector<std::string>& target, const std::string& help);
  Option Number(const std::string& name, std::optional<std::uint64_t>& target, std::uint64_t min,
                std::uint64_t max, const std::string& help);

  // Adds a paragraph to the help, before the example.
  void Note(const std::string& text);

  // What to do if the user names this command. One without an action needs a subcommand.
  void OnRun(Action action);

 private:
  CLI::App* app_;
  Action* chosen_;
};

// Parses the arguments after the program's name against the commands that `declare` adds, and runs
// the chosen one.
ExitStatus Run(const std::vector<std::string>& arguments,
               const std::function<void(Command&)>& declare);

}  // namespace growler::cli
