#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <sys/types.h>

#include "tools/race/process/descriptor.h"
#include "tools/race/process/program_clock.h"

namespace growler::race {

struct Launch {
  SupervisorSettings settings;
  std::string directory;
  std::vector<std::string> environment;
};

// How a traced command finds the world as it starts.
struct Beginning {
  Time time;
  Duration skew{};
  std::uint32_t variant = 0;  // Of its random bytes.
  // Whether all else is as at any other such start, so that a copy of that process will do.
  bool repeats = false;

  bool operator==(const Beginning&) const = default;
};

// A command's supervisor, which runs it any number of times, with all that it starts. Only Kill and
// the destructor wait.
class Child {
 public:
  static Result<std::unique_ptr<Child>> Open(const Launch& launch);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child();

  // False once the supervisor itself has ended.
  [[nodiscard]] bool is_open() const { return lifeline_.is_open(); }
  // It must not be running.
  void Start(const Beginning& beginning);
  void AddTo(PollSet& poll_set) const;
  // Takes in what it has printed, and what its supervisor says. Returns whether that said anything.
  bool Pump(const PollSet& poll_set = {});
  void Send(std::string_view line) const;
  void Kill();

  // As a shell gives it: a signal is 128 more than its number. Empty while it runs.
  [[nodiscard]] std::optional<int> status() const { return status_; }
  // The signal that ended the command, or 0.
  [[nodiscard]] int signal() const;
  // Each holds at least the last kKeptBytes. The caller may take from them.
  std::string& output() { return printed_.output; }
  std::string& errors() { return printed_.errors; }

  // The rest is for one that is traced.
  ProgramClock& clock() { return *clock_; }
  void Watch(Order order);
  // The answer to the last Watch, once it has come.
  [[nodiscard]] const std::optional<Notice>& idle() const { return idle_; }
  // Whether it may have been asleep only because a pipe was full, since the last Watch.
  [[nodiscard]] bool was_blocked() const { return was_blocked_; }

  static constexpr std::size_t kKeptBytes = std::size_t{1} << 20;

 private:
  struct Printed {
    std::string output;
    std::string errors;
  };

  // One of the supervisor's, and what led up to it.
  struct Template {
    Beginning beginning;
    ProgramClock::State clock;
    Printed printed;
    std::uint64_t last_start;
  };

  Child() = default;

  void Tell(const Order& order) const;
  bool Hear();
  void KeepTemplate();
  void Drain(Descriptor& pipe, std::string Printed::* stream);
  void Reap();
  void NoteEnd(int wait_status);

  pid_t supervisor_ = 0;
  std::unique_ptr<ProgramClock> clock_;
  Descriptor lifeline_;
  Descriptor input_;
  Descriptor output_pipe_;
  Descriptor error_pipe_;
  std::array<std::optional<Template>, kTemplateSlots> templates_;
  std::uint64_t starts_ = 0;
  std::uint32_t watches_ = 0;

  // The rest is of the last start.
  Beginning beginning_;
  std::uint8_t slot_ = 0;
  Printed printed_;
  std::optional<Printed> all_printed_;  // While it may yet become a template.
  std::optional<int> status_ = 0;
  bool signalled_ = false;
  std::optional<Notice> idle_;
  bool was_blocked_ = false;
};

}  // namespace growler::race
