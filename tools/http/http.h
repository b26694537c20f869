#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/limits.h"

namespace growler::server {

struct HttpRequest {
  struct HeaderSize {
    std::uint32_t name;
    std::uint32_t value;

    bool operator==(const HeaderSize&) const = default;
  };

  std::string method;
  std::string target;
  std::string headers;  // Each name and then its value, with nothing between them.
  std::vector<HeaderSize> header_sizes;
  std::string body;

  // The first header of that name, in any letter case. Empty if there is none.
  [[nodiscard]] std::string_view Header(std::string_view name) const;
  // Whether it may take long to decode, and a hundred megabytes or more once that is done.
  [[nodiscard]] bool is_large() const { return body.size() > kMiB; }
};

struct HttpResponse {
  int status = 200;
  std::string headers;  // A line "Name: value\r\n" for each but Content-Length and Connection.
  std::string body;
  bool hang_up = false;  // Send nothing, and close the connection.
};

// What a server serves. It is called from several threads.
class HttpService {
 public:
  // To be called once, from any thread, at once or later.
  using Respond = std::function<void(HttpResponse)>;

  virtual ~HttpService() = default;

  // Runs on a thread that serves other connections too, so it must not wait long.
  // `request` stays valid until `respond` is called.
  virtual void Handle(const HttpRequest& request, Respond respond) = 0;
  // The answer to bytes that were not an acceptable HTTP request, or that there is no room for.
  // `target` is empty if it was not read.
  virtual HttpResponse Refuse(std::string_view target, int status, std::string cause) = 0;
};

}  // namespace growler::server
