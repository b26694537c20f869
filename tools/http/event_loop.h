#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <unordered_set>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>

#include "tools/http/buffer_budget.h"
#include "tools/http/http.h"

namespace growler::server {

// Naming the executor spares each operation a type-erased one.
using Executor = boost::asio::io_context::executor_type;
using Socket = boost::asio::basic_stream_socket<boost::asio::ip::tcp, Executor>;

// How long a closing connection may take to finish its request, or to read its last answer.
inline constexpr std::chrono::seconds kClosingTime{2};

// One thread's connections, which no other thread touches. Any thread may call the methods.
class EventLoop {
 public:
  // `timeout` bounds each wait for a client. Zero is no bound.
  EventLoop(BufferBudgets& budgets, std::chrono::seconds timeout)
      : budgets_(budgets), timeout_(timeout) {}

  boost::asio::io_context& context() { return context_; }
  [[nodiscard]] std::size_t sockets() const { return sockets_; }

  // Returns after Stop, once the requests that have begun to arrive are answered.
  void Run();
  // The socket must be of context().
  void Serve(Socket socket, HttpService& service);
  void Stop();

 private:
  class Connection;

  void SweepEverySecond();
  void EndIfDrained();

  BufferBudgets& budgets_;
  std::chrono::seconds timeout_;
  // Counts sweeps. So a request reads no clock and sets no timer, and the time for which the server
  // itself was held up is not held against a client.
  std::chrono::seconds age_{0};
  bool stopping_ = false;
  std::atomic<std::size_t> sockets_ = 0;
  std::unordered_set<Connection*> connections_;
  const void* last_handled_ = nullptr;  // Only compared.
  boost::asio::io_context context_{1};
  boost::asio::steady_timer sweep_{context_};  // Also keeps Run from returning.
};

}  // namespace growler::server
