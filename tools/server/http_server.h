#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "growler/result.h"
#include "tools/server/http.h"

namespace growler::server {

// HTTP/1.1 on 127.0.0.1, with one event loop for each core.
class HttpServer {
 public:
  // Port 0 picks a free one. From here on, SIGINT and SIGTERM make Run return. It raises the
  // process's limit on descriptors; clients beyond what that allows wait to be accepted.
  static Result<std::unique_ptr<HttpServer>> Listen(std::uint16_t port);
  virtual ~HttpServer() = default;

  [[nodiscard]] virtual std::uint16_t port() const = 0;

  // Serves until a signal comes, then answers the requests that have begun to arrive.
  virtual void Run(HttpService& service) = 0;

  // Runs work that may wait or take long on another thread. Run waits for it.
  virtual void HandOff(std::function<void()> work) = 0;
};

}  // namespace growler::server
