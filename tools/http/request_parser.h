#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "tools/http/http.h"

namespace growler::server {

// Reads one HTTP/1 request after another from the bytes of a connection.
class RequestParser {
 public:
  enum class Progress : std::uint8_t {
    kNeedMore,
    kNeedContinue,  // The client waits for "100 Continue" before it sends the body.
    kComplete,
    kRefused,  // Final: the rest of the stream cannot be trusted.
  };

  struct Refusal {
    int status = 400;
    std::string cause;
  };

  RequestParser();
  ~RequestParser();

  void Add(std::string_view bytes) { pending_.append(bytes); }
  // After kComplete, the next call drops that request and starts on the following one.
  Progress Parse();

  [[nodiscard]] const HttpRequest& request() const { return request_; }
  [[nodiscard]] bool keep_alive() const;
  [[nodiscard]] const Refusal& refusal() const { return refusal_; }
  // Whether a request has begun to arrive, and is not complete.
  [[nodiscard]] bool mid_request() const;
  [[nodiscard]] std::size_t held_bytes() const;

  // These free memory early: that of a request that is answered, and of the bytes behind it.
  void DropRequest();
  void DropPending() { std::string().swap(pending_); }

 private:
  class Beast;

  HttpRequest request_;
  std::unique_ptr<Beast> beast_;
  std::string pending_;
  bool continue_sent_ = false;
  Refusal refusal_;
};

// The bytes that answer a request.
std::string FormatResponse(const HttpResponse& response, bool keep_alive, bool with_body);

}  // namespace growler::server
