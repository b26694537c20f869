#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "growler/result.h"
#include "tools/http/http.h"
#include "tools/http/worker_pools.h"

namespace growler::server {

// HTTP/1.1, with one event loop for each core.
class HttpServer {
 public:
  // Port 0 picks a free one. From here on, SIGINT and SIGTERM make Run return, and SIGPIPE is
  // ignored. It adjusts the process to its limits, so call it before any thread starts. `timeout`
  // bounds each wait for a client, unless it is zero.
  static Result<std::unique_ptr<HttpServer>> Listen(const std::string& ip_address,
                                                    std::uint16_t port,
                                                    std::chrono::seconds timeout);
  virtual ~HttpServer() = default;

  // With the port, as a URL has it.
  [[nodiscard]] virtual std::string address() const = 0;
  [[nodiscard]] virtual bool is_loopback() const = 0;

  // Makes the end of standard input act as SIGTERM does. Call it before Run.
  virtual Status StopAtEndOfInput() = 0;

  // Serves until a signal comes, then answers the requests that have begun to arrive.
  virtual void Run(HttpService& service) = 0;

  // Runs work that may wait or take long on another thread. Run waits for it. Large requests
  // take turns.
  virtual void HandOff(const HttpRequest& request, WorkerPool pool, std::function<void()> work) = 0;
};

}  // namespace growler::server
