#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <sys/types.h>

#include "tools/race/process/descriptor.h"

namespace growler::race {

struct Launch {
  std::string command;
  std::string directory;
  std::vector<std::string> environment;
  bool with_input = false;
  std::vector<std::string> mount;  // Empty, or a folder and the path at which to show it.
};

// A running command, with all that it starts. Only Kill and the destructor wait.
class Child {
 public:
  static Result<std::unique_ptr<Child>> Start(const Launch& launch);
  ~Child() { Kill(); }

  void AddTo(PollSet& poll_set) const;
  // Takes in what it has printed, and notices its end.
  void Pump(const PollSet& poll_set = {});
  void Send(std::string_view line) const;
  void Kill();

  // As a shell gives it: a signal is 128 more than its number.
  [[nodiscard]] std::optional<int> status() const { return status_; }
  // The signal that ended the command, or 0.
  [[nodiscard]] int signal() const;
  // Each holds at least the last kKeptBytes. The caller may take from them.
  std::string& output() { return output_; }
  std::string& errors() { return errors_; }

  static constexpr std::size_t kKeptBytes = std::size_t{1} << 20;

 private:
  Child() = default;

  void Reap();

  pid_t supervisor_ = 0;
  Descriptor lifeline_;
  Descriptor input_;
  Descriptor output_pipe_;
  Descriptor error_pipe_;
  std::string output_;
  std::string errors_;
  std::optional<int> status_;
  bool signalled_ = false;
};

}  // namespace growler::race
