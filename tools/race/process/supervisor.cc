#include "tools/race/process/supervisor.h"

#include <array>
#include <csignal>
#include <cstdio>
#include <fstream>

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

namespace growler::race {
namespace {

constexpr int kCannotRun = 126;

[[noreturn]] void GiveUp(const char* action) {
  std::perror(action);
  _exit(kCannotRun);
}

// Only root may have mounts of its own without also having users of its own.
void ShowFolderAt(const std::string& folder, const std::string& path) {
  const uid_t user = geteuid();
  const gid_t group = getegid();
  if (unshare(user == 0 ? CLONE_NEWNS : CLONE_NEWNS | CLONE_NEWUSER) != 0) GiveUp("unshare");
  if (user != 0) {
    std::ofstream("/proc/self/setgroups") << "deny";
    std::ofstream("/proc/self/uid_map") << fmt::format("{0} {0} 1", user);
    std::ofstream("/proc/self/gid_map") << fmt::format("{0} {0} 1", group);
  }
  if (mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr) != 0 ||
      mount(folder.c_str(), path.c_str(), nullptr, MS_BIND, nullptr) != 0) {
    GiveUp("mount");
  }
}

pid_t StartShell(const std::string& command, const sigset_t& blocked) {
  const pid_t shell = fork();
  if (shell < 0) GiveUp("fork");
  if (shell > 0) return shell;
  pthread_sigmask(SIG_UNBLOCK, &blocked, nullptr);
  setpgid(0, 0);  // So that `kill 0` spares the supervisor.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  execl("/bin/sh", "sh", "-c", command.c_str(), nullptr);
  GiveUp("/bin/sh");
}

// Returns a wait status.
int AwaitShell(pid_t shell, int signals) {
  for (;;) {
    std::array<pollfd, 2> watched{{{kLifeline, POLLIN, 0}, {signals, POLLIN, 0}}};
    if (poll(watched.data(), watched.size(), -1) < 0) continue;
    signalfd_siginfo signal{};
    if (watched[0].revents != 0 || read(signals, &signal, sizeof signal) < 0 ||
        signal.ssi_signo != SIGCHLD) {
      return W_EXITCODE(0, SIGKILL);
    }
    int status = 0;
    for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (ended == shell) return status;
    }
  }
}

// The orphans of each one become this process's children in their turn.
void EndDescendants(pid_t shell) {
  kill(-shell, SIGKILL);
  do {
    std::ifstream children("/proc/thread-self/children");
    for (pid_t child = 0; children >> child;) kill(child, SIGKILL);
  } while (wait(nullptr) > 0);
}

// A status of 128 or more would not tell a signal from a program that exits with that.
[[noreturn]] void EndAs(int status) {
  if (WIFSIGNALED(status)) {
    prctl(PR_SET_DUMPABLE, 0);
    std::signal(WTERMSIG(status), SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, nullptr);
    raise(WTERMSIG(status));
  }
  _exit(WEXITSTATUS(status));
}

}  // namespace

void RunSupervisor(std::span<const std::string> arguments) {
  if (arguments.empty() || fcntl(kLifeline, F_SETFD, FD_CLOEXEC) != 0) GiveUp("growler --keep");
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  if (arguments.size() == 3) ShowFolderAt(arguments[1], arguments[2]);
  sigset_t blocked;
  sigemptyset(&blocked);
  for (const int signal : {SIGCHLD, SIGINT, SIGTERM, SIGHUP}) sigaddset(&blocked, signal);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
  const int signals = signalfd(-1, &blocked, SFD_CLOEXEC);
  if (signals < 0) GiveUp("signalfd");

  const pid_t shell = StartShell(arguments[0], blocked);
  const int status = AwaitShell(shell, signals);
  EndDescendants(shell);
  EndAs(status);
}

}  // namespace growler::race
