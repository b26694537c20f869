#include "tools/race/process/tracing/thread_state.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/base/parse_number.h"

namespace growler::race {
namespace {

constexpr std::array<std::string_view, 14> kHousekeepers{
    "VM Thread",      "VM Periodic", "G1 ",       "GC Thread",      "C1 Compiler",
    "C2 Compiler",    "Sweeper",     "ZDirector", "Monitor Deflat", "Service Thread",
    "Common-Cleaner", "ZStat",       "ZUncommit", "Shenandoah"};

constexpr std::size_t kMostDescriptors = 1U << 16U;

using Line = std::array<char, 256>;

// The file stays open, since a scan reads it again and again.
std::string_view ReadAgain(Descriptor& file, const Tracee& tracee, const char* name, Line& line) {
  if (!file.is_open()) file = Descriptor(open(tracee.Path(name).c_str(), O_RDONLY | O_CLOEXEC));
  const ssize_t size = std::max<ssize_t>(pread(file.get(), line.data(), line.size(), 0), 0);
  return {line.data(), static_cast<std::size_t>(size)};
}

std::vector<std::int64_t> FieldsOf(const Tracee& tracee, int descriptor, std::string_view label) {
  std::vector<std::int64_t> numbers;
  std::ifstream info(tracee.Path(fmt::format("fdinfo/{}", descriptor)));
  for (std::string word; info >> word;) {
    if (word != label) continue;
    if ((info >> std::ws).peek() == '(') info.ignore();
    if (std::int64_t number = 0; info >> number) numbers.push_back(number);
  }
  return numbers;
}

}  // namespace

// The state alone is not enough: a thread sets that a while before it sleeps, and may not sleep.
bool ThreadState::IsAsleep() {
  Line line;
  const std::string_view stat = ReadAgain(stat_, tracee_, "stat", line);
  const std::size_t end_of_name = stat.rfind(") ");
  if (end_of_name == std::string_view::npos) return false;
  const std::string_view name = stat.substr(stat.find('(') + 1);
  is_housekeeper_ = std::ranges::any_of(
      kHousekeepers, [name](std::string_view start) { return name.starts_with(start); });
  is_vm_thread_ = name.starts_with(kHousekeepers.front());
  call_.Return(0);
  const char state = line.at(end_of_name + 2);
  if (state != 'S') return state == 'Z';
  std::string_view rest = ReadAgain(syscall_, tracee_, "syscall", line);
  if (rest.starts_with("running")) return false;
  const auto next_word = [&rest](std::string_view separator) {
    const std::string_view word = rest.substr(0, rest.find(separator));
    rest.remove_prefix(std::min(rest.size(), word.size() + separator.size()));
    return word;
  };
  call_.set_number(ParseNumber<std::int64_t>(next_word(" 0x")).value_or(-1));
  for (std::size_t i = 0; i < 6; ++i)
    call_.Set(i, ParseNumber<std::uint64_t>(next_word(" 0x"), 16).value_or(0));
  return true;
}

std::vector<int> ThreadState::AwaitedDescriptors() const {
  std::vector<int> awaited;
  switch (call_.number()) {
    case SYS_poll:
    case SYS_ppoll: {
      std::vector<pollfd> polled(std::min<std::size_t>(call_[1], kMostDescriptors));
      tracee_.Read(call_[0], polled.data(), polled.size() * sizeof(pollfd));
      for (const pollfd& each : polled) awaited.push_back(each.fd);
      break;
    }
    case SYS_select:
    case SYS_pselect6:
      for (int each = 0; each < std::min(call_.Int(0), int{kMostDescriptors}); ++each) {
        const auto has = [&](Address set) {
          return (tracee_.Read<std::uint8_t>(set + (each / 8)).value_or(0) >> (each % 8) & 1) != 0;
        };
        if (has(call_[1]) || has(call_[2])) awaited.push_back(each);
      }
      break;
    case SYS_epoll_wait:
    case SYS_epoll_pwait:
    case SYS_epoll_pwait2:
      for (const std::int64_t each : FieldsOf(tracee_, call_.Int(0), "tfd:"))
        awaited.push_back(static_cast<int>(each));
      break;
    case SYS_connect:
    case SYS_write:
    case SYS_writev:
    case SYS_sendto:
    case SYS_sendmsg:
    case SYS_sendfile:
      return {call_.Int(0)};
    default:
      if (Receives(call_)) return {call_.Int(0)};
  }
  return awaited;
}

std::string ThreadState::RunCount() const {
  std::string line;
  std::getline(std::ifstream(tracee_.Path("schedstat")), line);
  return line;
}

bool Receives(const SystemCall& call) {
  constexpr std::array kCalls{SYS_read,     SYS_readv,  SYS_recvfrom, SYS_recvmsg,
                              SYS_recvmmsg, SYS_accept, SYS_accept4};
  return std::ranges::count(kCalls, call.number()) > 0;
}

std::map<int, std::string> OpenDescriptors(const Tracee& tracee) {
  std::map<int, std::string> open;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(tracee.Path("fd"), error), end;
       !error && entry != end; entry.increment(error)) {
    if (const auto descriptor = ParseNumber<int>(entry->path().filename().native()))
      open[*descriptor] = tracee.Target(*descriptor);
  }
  return open;
}

std::optional<std::int64_t> DescriptorField(const Tracee& tracee, int descriptor,
                                            std::string_view label) {
  const std::vector<std::int64_t> numbers = FieldsOf(tracee, descriptor, label);
  return numbers.empty() ? std::nullopt : std::optional(numbers.front());
}

}  // namespace growler::race
