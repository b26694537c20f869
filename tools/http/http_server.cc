#include "tools/http/http_server.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <deque>
#include <mutex>
#include <thread>
#include <tuple>
#include <vector>

#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/thread_pool.hpp>
#include <sched.h>
#include <unistd.h>

#include "core/base/check.h"
#include "store/os/descriptors.h"
#include "tools/http/address_space.h"
#include "tools/http/event_loop.h"
#include "tools/http/request_parser.h"

namespace growler::server {
namespace {

namespace asio = boost::asio;
using Code = boost::system::error_code;

constexpr unsigned kMaxLoops = 8;
// Synced writes that wait together share one disk sync.
constexpr std::size_t kWorkers = 16;
// Each may hold 50 KB that the budget for buffers does not count.
constexpr std::size_t kMaxConnections = 4096;
constexpr std::size_t kMaxTurnedAway = 8;
constexpr std::chrono::milliseconds kAcceptPause{100};

std::string Spell(const asio::ip::tcp::endpoint& endpoint) {
  const std::string ip = endpoint.address().to_string();
  return fmt::format("{}:{}", endpoint.address().is_v6() ? '[' + ip + ']' : ip, endpoint.port());
}

// A container or `taskset` may leave a process fewer than the machine has.
unsigned UsableCores() {
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) return kMaxLoops;  // It has over 1,024.
  return static_cast<unsigned>(CPU_COUNT(&cores));
}

// Started on first use, since most servers in memory never need them.
class Workers {
 public:
  explicit Workers(std::size_t count) : count_(count) {}

  void Post(std::function<void()> work) {
    std::call_once(started_, [this] { pool_ = std::make_unique<asio::thread_pool>(count_); });
    asio::post(*pool_, std::move(work));
  }

  void Join() {
    if (pool_) pool_->join();
  }

 private:
  std::size_t count_;
  std::once_flag started_;
  std::unique_ptr<asio::thread_pool> pool_;
};

class AsioServer final : public HttpServer {
 public:
  // Throws if the port cannot be had.
  AsioServer(const asio::ip::tcp::endpoint& endpoint, std::chrono::seconds timeout)
      : loops_(NewLoops(budgets_, timeout)),
        acceptor_(loops_.front().context(), endpoint),
        bound_(acceptor_.local_endpoint()),
        accept_pause_(loops_.front().context()),
        turned_away_expiry_(loops_.front().context()),
        signals_(loops_.front().context(), SIGINT, SIGTERM),
        input_(loops_.front().context()) {}

  [[nodiscard]] std::string address() const override { return Spell(bound_); }
  [[nodiscard]] bool is_loopback() const override { return bound_.address().is_loopback(); }

  Status StopAtEndOfInput() override {
    Code error;
    if (input_.assign(STDIN_FILENO, error))
      return Fail(ErrorCode::kIo, "cannot watch standard input: {}", error.message());
    SkipInput();
    return {};
  }

  void Run(HttpService& service) override {
    signals_.async_wait([this](Code /*error*/, int /*signal*/) { Stop(); });
    Accept(service);
    {
      std::vector<std::jthread> threads;
      for (std::size_t i = 1; i < loops_.size(); ++i) {
        threads.emplace_back([this, i] { loops_[i].Run(); });
      }
      loops_.front().Run();
    }
    for (Workers& workers : pools_) workers.Join();
    large_worker_.Join();
  }

  void HandOff(const HttpRequest& request, WorkerPool pool, std::function<void()> work) override {
    (request.is_large() ? large_worker_ : pools_.at(static_cast<std::size_t>(pool)))
        .Post(std::move(work));
  }

 private:
  static std::deque<EventLoop> NewLoops(BufferBudgets& budgets, std::chrono::seconds timeout) {
    std::deque<EventLoop> loops;
    const unsigned count = std::clamp(UsableCores(), 1U, kMaxLoops);
    while (loops.size() < count) loops.emplace_back(budgets, timeout);
    return loops;
  }

  void Accept(HttpService& service) {
    EventLoop& loop = loops_[accepted_++ % loops_.size()];
    acceptor_.async_accept(loop.context(), [this, &loop, &service](Code error, Socket socket) {
      if (!acceptor_.is_open()) return;
      if (error) {  // Out of descriptors, most likely. Trying again at once would spin.
        AcceptLater(service);
        return;
      }
      HasRoom() ? loop.Serve(std::move(socket), service) : TurnAway(std::move(socket), service);
      Accept(service);
    });
  }

  void AcceptLater(HttpService& service) {
    accept_pause_.expires_after(kAcceptPause);
    accept_pause_.async_wait([this, &service](Code /*error*/) {
      if (acceptor_.is_open()) Accept(service);
    });
  }

  [[nodiscard]] bool HasRoom() const {
    std::size_t sockets = 0;
    for (const EventLoop& loop : loops_) sockets += loop.sockets();
    return sockets < max_connections_;
  }

  // The last few stay open for a while, so that a client can send its request and then read this.
  void TurnAway(Socket socket, HttpService& service) {
    const HttpResponse refusal = service.Refuse(
        "", 503,
        fmt::format("The server has its limit of {} connections. Close some, and try again",
                    max_connections_));
    const std::string bytes = FormatResponse(refusal, /*keep_alive=*/false, /*with_body=*/true);
    Code ignored;
    socket.write_some(asio::buffer(bytes), ignored);  // A new socket has room for it.
    std::ignore = socket.shutdown(Socket::shutdown_send, ignored);
    if (turned_away_.size() == kMaxTurnedAway) turned_away_.pop_front();
    turned_away_.push_back(std::move(socket));
    turned_away_expiry_.expires_after(kClosingTime);
    turned_away_expiry_.async_wait([this](Code error) {
      if (!error) turned_away_.clear();
    });
  }

  void SkipInput() {
    input_.async_read_some(asio::buffer(skipped_input_), [this](Code error, std::size_t /*size*/) {
      error ? Stop() : SkipInput();
    });
  }

  void Stop() {
    if (!acceptor_.is_open()) return;
    acceptor_.close();
    if (input_.is_open()) input_.release();
    signals_.cancel();
    turned_away_expiry_.cancel();
    signals_.clear();  // A second signal ends the process at once.
    for (EventLoop& loop : loops_) loop.Stop();
  }

  BufferBudgets budgets_;
  std::deque<EventLoop> loops_;
  asio::ip::tcp::acceptor acceptor_;
  asio::ip::tcp::endpoint bound_;  // Workers ask for it, even after the acceptor has closed.
  asio::steady_timer accept_pause_;
  std::deque<Socket> turned_away_;
  asio::steady_timer turned_away_expiry_;
  asio::signal_set signals_;
  asio::posix::stream_descriptor input_;
  std::array<char, 256> skipped_input_{};
  std::size_t max_connections_ = std::min(kMaxConnections, MaxConnections());
  std::size_t accepted_ = 0;
  std::size_t readers_ = std::max<std::size_t>(loops_.size(), 2);  // They keep a core busy.
  std::array<Workers, 3> pools_{Workers(kWorkers), Workers(readers_), Workers(readers_)};
  Workers large_worker_{1};
};

}  // namespace

Result<std::unique_ptr<HttpServer>> HttpServer::Listen(const std::string& ip_address,
                                                       std::uint16_t port,
                                                       std::chrono::seconds timeout) {
  Code bad_address;
  const asio::ip::tcp::endpoint endpoint(asio::ip::make_address(ip_address, bad_address), port);
  if (bad_address) {
    return Fail(ErrorCode::kInvalidArgument, "{:?} is no IP address, such as 0.0.0.0", ip_address);
  }
  std::signal(SIGPIPE, SIG_IGN);  // Whoever read the log may have gone.
  RaiseDescriptorLimit();
  FitThreadsToMemoryCap();
  KeepMemoryBetweenRequests();
  try {
    return std::unique_ptr<HttpServer>(std::make_unique<AsioServer>(endpoint, timeout));
  } catch (const boost::system::system_error& error) {
    return Fail(ErrorCode::kIo, "cannot listen on {}: {}", Spell(endpoint), error.code().message());
  }
}

}  // namespace growler::server
