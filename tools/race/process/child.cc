#include "tools/race/process/child.h"

#include <array>
#include <csignal>
#include <cstring>

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "tools/race/process/supervisor.h"

namespace growler::race {
namespace {

constexpr int kSignalled = 128;

struct Channel {
  Descriptor ours;
  Descriptor theirs;
};

Result<Channel> NewPipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return SystemFailure("make a pipe");
  fcntl(ends[0], F_SETFL, O_NONBLOCK);
  return Channel{Descriptor(ends[0]), Descriptor(ends[1])};
}

// Unlike a pipe, it can be written to without the risk of SIGPIPE.
Result<Channel> NewSocketPair() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return SystemFailure("make a socket");
  return Channel{Descriptor(ends[0]), Descriptor(ends[1])};
}

std::vector<char*> PointersTo(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

// `descriptors` become 0 to 3. In a session of its own, the supervisor gets no Ctrl-C from the
// terminal.
Result<pid_t> SpawnSupervisor(const Launch& launch, const std::array<int, 4>& descriptors) {
  std::vector<std::string> arguments{"growler", std::string(kSupervisorFlag), launch.command};
  arguments.insert(arguments.end(), launch.mount.begin(), launch.mount.end());
  std::vector<std::string> environment = launch.environment;

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int number = 0; number <= kLifeline; ++number)
    posix_spawn_file_actions_adddup2(&actions, descriptors.at(number), number);
  posix_spawn_file_actions_addchdir_np(&actions, launch.directory.c_str());
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);

  pid_t supervisor = 0;
  const int error = posix_spawn(&supervisor, "/proc/self/exe", &actions, &attributes,
                                PointersTo(arguments).data(), PointersTo(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return SystemFailure("start a command in " + launch.directory, error);
  return supervisor;
}

// Reads a bounded amount, so that a program which prints without end still meets its time-out.
void Drain(Descriptor& pipe, std::string& text) {
  std::array<char, 1U << 16U> buffer;
  for (int reads = 0; pipe.is_open() && reads < 32; ++reads) {
    const ssize_t size = read(pipe.get(), buffer.data(), buffer.size());
    if (size == 0) pipe.Close();
    if (size <= 0) break;
    text.append(buffer.data(), size);
    if (size < std::ssize(buffer)) break;
  }
  if (text.size() > 4 * Child::kKeptBytes) text.erase(0, text.size() - (2 * Child::kKeptBytes));
}

}  // namespace

Result<std::unique_ptr<Child>> Child::Start(const Launch& launch) {
  GROWLER_ASSIGN_OR_RETURN(Channel input, NewSocketPair());
  GROWLER_ASSIGN_OR_RETURN(Channel output, NewPipe());
  GROWLER_ASSIGN_OR_RETURN(Channel errors, NewPipe());
  GROWLER_ASSIGN_OR_RETURN(Channel lifeline, NewSocketPair());
  if (!launch.with_input) input = {.theirs = Descriptor(open("/dev/null", O_RDONLY | O_CLOEXEC))};
  GROWLER_ASSIGN_OR_RETURN(const pid_t supervisor,
                           SpawnSupervisor(launch, {input.theirs.get(), output.theirs.get(),
                                                    errors.theirs.get(), lifeline.theirs.get()}));
  std::unique_ptr<Child> child(new Child());
  child->supervisor_ = supervisor;
  child->lifeline_ = std::move(lifeline.ours);
  child->input_ = std::move(input.ours);
  child->output_pipe_ = std::move(output.ours);
  child->error_pipe_ = std::move(errors.ours);
  return child;
}

void Child::AddTo(PollSet& poll_set) const {
  for (const Descriptor* descriptor : {&lifeline_, &output_pipe_, &error_pipe_})
    poll_set.Add(*descriptor);
}

void Child::Pump(const PollSet& poll_set) {
  const bool may_end = poll_set.MayBeReady(lifeline_);
  if (!status_ && !may_end && !poll_set.MayBeReady(output_pipe_) &&
      !poll_set.MayBeReady(error_pipe_))
    return;
  char byte = 0;
  if (may_end && recv(lifeline_.get(), &byte, 1, MSG_DONTWAIT) == 0) Reap();
  Drain(output_pipe_, output_);
  Drain(error_pipe_, errors_);
}

void Child::Send(std::string_view line) const {
  send(input_.get(), line.data(), line.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
}

void Child::Kill() {
  if (status_) return;
  shutdown(lifeline_.get(), SHUT_WR);
  Reap();
  Pump();
}

// A shell that outlives its command exits, and names the command's signal in its last line.
int Child::signal() const {
  const int number = status_.value_or(0) - kSignalled;
  if (signalled_) return number;
  const char* const description = number > 0 ? sigdescr_np(number) : nullptr;
  if (description == nullptr || !errors_.ends_with('\n')) return 0;
  const std::size_t last_line = errors_.rfind('\n', errors_.size() - 2) + 1;
  return errors_.find(description, last_line) == std::string::npos ? 0 : number;
}

void Child::Reap() {
  int status = 0;
  while (waitpid(supervisor_, &status, 0) < 0 && errno == EINTR) {
  }
  signalled_ = WIFSIGNALED(status);
  status_ = signalled_ ? kSignalled + WTERMSIG(status) : WEXITSTATUS(status);
  lifeline_.Close();
}

}  // namespace growler::race
