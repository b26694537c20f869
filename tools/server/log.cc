#include "tools/server/log.h"

#include <cerrno>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <mutex>
#include <string>
#include <thread>
#include <utility>

#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/text.h"
#include "core/model/limits.h"

namespace growler::server {
namespace {

constexpr std::size_t kMaxUnreadLogBytes = kMiB;
constexpr std::chrono::seconds kLogFlushTimeout{1};

// Not through stdio, whose lock a waiting writer would hold while the process exits.
void WriteToStandardError(std::string_view bytes) {
  while (!bytes.empty()) {
    if (const ssize_t written = write(STDERR_FILENO, bytes.data(), bytes.size()); written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {  // A parent that shares it may have made it non-blocking.
      pollfd output{.fd = STDERR_FILENO, .events = POLLOUT};
      poll(&output, 1, -1);
    } else if (errno != EINTR) {
      return;
    }
  }
}

// Lines on their way to a pipe, a socket or a terminal, any of which may stop taking them.
class LogQueue {
 public:
  // It is never destroyed, because its thread may wait for a reader until the process ends.
  static LogQueue& Instance() {
    static auto* const queue = new LogQueue;
    return *queue;
  }

  void Add(std::string line) {
    const std::lock_guard lock(mutex_);
    if (!std::exchange(started_, true)) std::thread([this] { WriteLines(); }).detach();
    // Once one is dropped, so are all until the reader has caught up: the gap is in one place.
    if (dropped_ > 0 || unread_bytes_ >= kMaxUnreadLogBytes) {
      ++dropped_;
    } else {
      Push(std::move(line));
    }
  }

  void Flush() {
    std::unique_lock lock(mutex_);
    while (!lines_.empty()) {
      const auto moved_on = [this, before = written_] { return written_ != before; };
      if (!changed_.wait_for(lock, kLogFlushTimeout, moved_on)) return;
    }
  }

 private:
  void Push(std::string line) {
    unread_bytes_ += line.size();
    lines_.push_back(std::move(line));
    changed_.notify_all();
  }

  [[noreturn]] void WriteLines() {
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [this] { return !lines_.empty(); });
      const std::string& line = lines_.front();
      lock.unlock();
      WriteToStandardError(line);
      lock.lock();
      unread_bytes_ -= line.size();
      lines_.pop_front();
      ++written_;
      if (lines_.empty() && dropped_ > 0) {
        Push(fmt::format("growler: lines dropped while the log was not read: {}\n",
                         std::exchange(dropped_, 0)));
      }
      changed_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::string> lines_;  // The first stays until it is written.
  std::size_t unread_bytes_ = 0;
  std::uint64_t written_ = 0;
  std::uint64_t dropped_ = 0;
  bool started_ = false;
};

bool IsLogInFile() {
  struct stat status{};
  return fstat(STDERR_FILENO, &status) == 0 && S_ISREG(status.st_mode);
}

}  // namespace

void Log(std::string_view line) {
  std::string text = EscapeControls(line) + '\n';
  // A file needs no reader, so its line is there before the request is answered.
  IsLogInFile() ? WriteToStandardError(text) : LogQueue::Instance().Add(std::move(text));
}

void FlushLog() { LogQueue::Instance().Flush(); }

}  // namespace growler::server
