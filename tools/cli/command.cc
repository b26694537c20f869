#include "tools/cli/command.h"

#include <cstdio>
#include <new>

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "core/base/parse_number.h"
#include "core/base/text.h"

namespace growler::cli {

ExitStatus Report(const Error& error) {
  // A message's further lines are indented, so a line break in a user's text cannot pass for the
  // start of another message.
  constexpr std::string_view kFurtherLine = "\n  ";
  std::string text;
  std::string_view rest = error.message;
  for (std::size_t end = 0; (end = rest.find(kFurtherLine)) != std::string_view::npos;) {
    text += EscapeControls(rest.substr(0, end)) + '\n';
    rest.remove_prefix(end + 1);
  }
  fmt::print(stderr, "growler: {}{}\n", text, EscapeControls(rest));
  return error.code == ErrorCode::kInvalidArgument ? ExitStatus::kBadUsage : ExitStatus::kFailure;
}

Option& Option::Required() {
  option_->required();
  return *this;
}

Option& Option::Hidden() {
  option_->group("");
  return *this;
}

Option& Option::OneOf(const std::vector<std::string>& choices) {
  option_->transform(CLI::IsMember(choices, CLI::ignore_case).description(""));
  return *this;
}

Option& Option::Excludes(const Option& other) {
  option_->excludes(other.option_);
  return *this;
}

Option& Option::Needs(const Option& other) {
  option_->needs(other.option_);
  return *this;
}

Command Command::Subcommand(const std::string& name, const std::string& summary,
                            const std::string& example) {
  CLI::App* subcommand = app_->add_subcommand(name, summary);
  subcommand->footer("Example:\n  " + example);
  subcommand->require_subcommand(0, 1);
  return {subcommand, chosen_};
}

Option Command::Flag(const std::string& name, bool& target, const std::string& help) {
  return Option(app_->add_flag(name, target, help));
}

Option Command::Text(const std::string& name, const std::string& placeholder, std::string& target,
                     const std::string& help) {
  // An unset shell variable must not pass for an absent option: --data "" would keep nothing.
  const auto refuse_empty = [](const std::string& text) {
    return std::string(text.empty() ? "must not be empty" : "");
  };
  return Option(app_->add_option(name, target, help)->type_name(placeholder)->check(refuse_empty));
}

Option Command::Texts(const std::string& name, const std::string& placeholder,
                      std::vector<std::string>& target, const std::string& help) {
  CLI::Option* option = app_->add_option(name, target, help)->type_name(placeholder);
  if (option->nonpositional()) option->allow_extra_args(false);
  return Option(option);
}

Option Command::Number(const std::string& name, std::optional<std::uint64_t>& target,
                       std::uint64_t min, std::uint64_t max, const std::string& help) {
  // CLI11's own conversion reads "010" as octal and saturates on overflow.
  const auto store = [&target, name, min, max](const std::string& text) {
    const auto number = ParseNumber<std::uint64_t>(text);
    if (!number || *number < min || *number > max) {
      throw CLI::ValidationError(
          name, fmt::format("'{}' is not a whole number from {} to {}", text, min, max));
    }
    target = number;
  };
  return Option(app_->add_option_function<std::string>(name, store, help)->type_name("N"));
}

void Command::Note(const std::string& text) { app_->footer(text + "\n\n" + app_->get_footer()); }

void Command::OnRun(Action action) {
  app_->callback([chosen = chosen_, action = std::move(action)] { *chosen = action; });
}

ExitStatus Run(const std::vector<std::string>& arguments,
               const std::function<void(Command&)>& declare) {
  CLI::App app("DynamoDB on your machine, an Iceberg catalog on it, and a simulator that races it.",
               "growler");
  app.set_version_flag("--version", "growler " GROWLER_VERSION);
  app.footer("Example:\n  growler serve --data ./data");
  app.require_subcommand(0, 1);
  Command::Action chosen;
  Command root(&app, &chosen);
  declare(root);

  try {
    app.parse(std::vector(arguments.rbegin(), arguments.rend()));  // CLI11 takes from the back.
  } catch (const CLI::Success& help) {
    app.exit(help);
    return ExitStatus::kSuccess;
  } catch (const CLI::ParseError& error) {
    fmt::print(stderr, "growler: {} (see --help)\n", EscapeControls(error.what()));
    return ExitStatus::kBadUsage;
  }
  if (!chosen) {
    fmt::print(stderr, "{}", app.help());
    return ExitStatus::kBadUsage;
  }
  try {
    return chosen();
  } catch (const std::bad_alloc&) {
    return Report({ErrorCode::kIo, "out of memory"});
  }
}

}  // namespace growler::cli
