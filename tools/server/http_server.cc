#include "tools/server/http_server.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <deque>
#include <mutex>
#include <thread>
#include <tuple>
#include <unordered_set>
#include <vector>

#include <boost/asio/dispatch.hpp>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/write.hpp>

#include "core/model/check.h"
#include "core/model/limits.h"
#include "store/descriptors.h"
#include "tools/server/request_parser.h"

namespace growler::server {
namespace {

namespace asio = boost::asio;
using Code = boost::system::error_code;
using Tcp = asio::ip::tcp;
// Naming the executor spares each operation a type-erased one.
using Executor = asio::io_context::executor_type;
using Socket = asio::basic_stream_socket<Tcp, Executor>;

constexpr unsigned kMaxLoops = 8;
// Synced writes that wait together share one disk sync.
constexpr std::size_t kWorkers = 16;
constexpr std::size_t kReadBytes = 16 * kKiB;
// How long a closing connection may take to finish its request, or to read its last answer.
constexpr std::chrono::seconds kClosingTime{2};
constexpr std::chrono::milliseconds kAcceptPause{100};

class Connection;

// One thread and its connections, which no other thread touches.
struct Loop {
  std::atomic<std::size_t> sockets = 0;  // Except this, which the accepting thread adds to.
  std::unordered_set<Connection*> connections;
  bool stopping = false;
  asio::io_context context{1};
  asio::executor_work_guard<Executor> work{context.get_executor()};
};

// Reads a request, waits for its answer, writes that, and starts over. It lives for as long as one
// of those steps is pending.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Loop& loop, Socket socket, HttpService& service)
      : loop_(loop), socket_(std::move(socket)), deadline_(loop.context), service_(service) {
    loop_.connections.insert(this);
    Code ignored;
    std::ignore = socket_.set_option(Tcp::no_delay(true), ignored);
  }
  ~Connection() {
    loop_.connections.erase(this);
    --loop_.sockets;
  }

  void Advance() {
    switch (parser_.Parse()) {
      case RequestParser::Progress::kNeedMore:
        if (!loop_.stopping || parser_.mid_request()) Read();
        break;
      case RequestParser::Progress::kNeedContinue:
        Write("HTTP/1.1 100 Continue\r\n\r\n", /*keep_alive=*/true);
        break;
      case RequestParser::Progress::kComplete:
        Handle();
        break;
      case RequestParser::Progress::kRefused:
        Answer(service_.Refuse(parser_.refusal().status, parser_.refusal().cause));
        break;
    }
  }

  void Stop() {
    if (reading_ && !parser_.mid_request()) Close();
    if (!handling_) CloseSoon();
  }

 private:
  void Read() {
    reading_ = true;
    socket_.async_read_some(
        asio::buffer(input_), [self = shared_from_this()](Code error, std::size_t size) {
          self->reading_ = false;
          if (error == asio::error::eof && self->parser_.mid_request()) {
            self->Answer(
                self->service_.Refuse(400, "The connection ended in the middle of the request"));
          }
          if (error) return;
          self->parser_.Add({self->input_.data(), size});
          self->Advance();
        });
  }

  void Handle() {
    handling_ = true;
    // The guard keeps a stopping loop alive for an answer from another thread. The connection moves
    // along with the answer, so that it is always destroyed on its own thread.
    service_.Handle(parser_.request(),
                    [self = shared_from_this(),
                     guard = asio::make_work_guard(loop_.context)](HttpResponse response) mutable {
                      asio::dispatch(guard.get_executor(), [connection = std::move(self),
                                                            response = std::move(response)] {
                        connection->handling_ = false;
                        response.hang_up ? connection->Close() : connection->Answer(response);
                      });
                    });
  }

  void Answer(const HttpResponse& response) {
    const bool keep_alive = parser_.keep_alive() && !loop_.stopping;
    if (loop_.stopping) CloseSoon();
    Write(FormatResponse(response, keep_alive, parser_.request().method != "HEAD"), keep_alive);
  }

  void Write(std::string bytes, bool keep_alive) {
    output_ = std::move(bytes);
    asio::async_write(socket_, asio::buffer(output_),
                      [self = shared_from_this(), keep_alive](Code error, std::size_t /*size*/) {
                        std::string().swap(self->output_);
                        if (error) return;
                        keep_alive ? self->Advance() : self->Linger();
                      });
  }

  // Closing with bytes unread would reset the connection, and a client that is still sending an
  // oversized body would never see why.
  void Linger() {
    Code ignored;
    std::ignore = socket_.shutdown(Socket::shutdown_send, ignored);
    CloseSoon();
    Discard();
  }

  void Discard() {
    socket_.async_read_some(asio::buffer(input_),
                            [self = shared_from_this()](Code error, std::size_t /*size*/) {
                              if (!error) self->Discard();
                            });
  }

  void CloseSoon() {
    deadline_.expires_after(kClosingTime);
    deadline_.async_wait([weak = weak_from_this()](Code error) {
      const std::shared_ptr<Connection> self = weak.lock();
      if (self && !error && !self->handling_) self->Close();
    });
  }

  void Close() {
    Code ignored;
    std::ignore = socket_.close(ignored);
  }

  Loop& loop_;
  Socket socket_;
  asio::steady_timer deadline_;
  HttpService& service_;
  RequestParser parser_;
  std::array<char, kReadBytes> input_;
  std::string output_;
  bool reading_ = false;
  bool handling_ = false;
};

class AsioServer final : public HttpServer {
 public:
  // Throws if the port cannot be had.
  explicit AsioServer(std::uint16_t port)
      : loops_(std::clamp(std::thread::hardware_concurrency(), 1U, kMaxLoops)),
        acceptor_(loops_.front().context, {asio::ip::address_v4::loopback(), port}),
        accept_pause_(loops_.front().context),
        signals_(loops_.front().context, SIGINT, SIGTERM) {}

  [[nodiscard]] std::uint16_t port() const override { return acceptor_.local_endpoint().port(); }

  void Run(HttpService& service) override {
    signals_.async_wait([this](Code /*error*/, int /*signal*/) { Stop(); });
    Accept(service);
    {
      std::vector<std::jthread> threads;
      for (std::size_t i = 1; i < loops_.size(); ++i) {
        threads.emplace_back([this, i] { loops_[i].context.run(); });
      }
      loops_.front().context.run();
    }
    if (workers_) workers_->join();
  }

  void HandOff(std::function<void()> work) override {
    // Started on first use, since most servers in memory never need them.
    std::call_once(workers_started_,
                   [this] { workers_ = std::make_unique<asio::thread_pool>(kWorkers); });
    asio::post(*workers_, std::move(work));
  }

 private:
  void Accept(HttpService& service) {
    std::size_t sockets = 0;
    for (const Loop& loop : loops_) sockets += loop.sockets;
    sockets < max_connections_ ? AcceptNow(service) : AcceptLater(service);
  }

  void AcceptLater(HttpService& service) {
    accept_pause_.expires_after(kAcceptPause);
    accept_pause_.async_wait([this, &service](Code /*error*/) {
      if (acceptor_.is_open()) Accept(service);
    });
  }

  void AcceptNow(HttpService& service) {
    Loop& loop = loops_[accepted_++ % loops_.size()];
    acceptor_.async_accept(loop.context, [this, &loop, &service](Code error, Socket socket) {
      if (!acceptor_.is_open()) return;
      if (error) {  // Out of descriptors, most likely. Trying again at once would spin.
        AcceptLater(service);
        return;
      }
      ++loop.sockets;
      asio::post(loop.context, [&loop, &service, socket = std::move(socket)]() mutable {
        std::make_shared<Connection>(loop, std::move(socket), service)->Advance();
      });
      Accept(service);
    });
  }

  void Stop() {
    acceptor_.close();
    signals_.clear();  // A second signal ends the process at once.
    for (Loop& loop : loops_) {
      asio::post(loop.context, [&loop] {
        loop.stopping = true;
        for (Connection* connection : loop.connections) connection->Stop();
        loop.work.reset();
      });
    }
  }

  std::deque<Loop> loops_;
  Tcp::acceptor acceptor_;
  asio::steady_timer accept_pause_;
  asio::signal_set signals_;
  std::size_t max_connections_ = MaxConnections();
  std::size_t accepted_ = 0;
  std::once_flag workers_started_;
  std::unique_ptr<asio::thread_pool> workers_;
};

}  // namespace

Result<std::unique_ptr<HttpServer>> HttpServer::Listen(std::uint16_t port) {
  RaiseDescriptorLimit();
  try {
    return std::unique_ptr<HttpServer>(std::make_unique<AsioServer>(port));
  } catch (const boost::system::system_error& error) {
    return Fail(ErrorCode::kIo, "cannot listen on 127.0.0.1:{}: {}", port, error.code().message());
  }
}

}  // namespace growler::server
