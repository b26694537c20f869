#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "tools/http/http.h"

namespace growler::server {

// Reads one HTTP/1 request after another from the bytes of a connection.
class RequestParser {
 public:
  enum class Progress : std::uint8_t {
    kNeedMore,
    kNeedContinue,  // The client waits for "100 Continue" before it sends the body.
    kStreamBegins,  // The head is complete, and the body will come through TakePiece.
    kComplete,
    kRefused,  // Final: the rest of the stream cannot be trusted.
  };

  struct Refusal {
    int status = 400;
    std::string cause;
  };

  // As HttpService::TakesStream.
  using TakesStream = std::function<bool(const HttpRequest& head)>;

  explicit RequestParser(TakesStream takes_stream = nullptr);
  ~RequestParser();

  void Add(std::string_view bytes) { pending_.append(bytes); }
  // After kComplete, the next call drops that request and starts on the following one.
  Progress Parse();

  [[nodiscard]] const HttpRequest& request() const { return request_; }
  // These three are for a body that is streamed. Parse then leaves the request as it is.
  void set_stream(BodyStream* stream) { request_.stream = stream; }
  [[nodiscard]] std::size_t piece_size() const { return piece_.size(); }
  std::string TakePiece() { return std::exchange(piece_, {}); }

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

  TakesStream takes_stream_;
  HttpRequest request_;
  std::string piece_;
  std::unique_ptr<Beast> beast_;
  std::string pending_;
  bool continue_sent_ = false;
  bool stream_begun_ = false;
  bool was_complete_ = false;
  Refusal refusal_;
};

// A streamed body comes in pieces of about this size. No smaller one is streamed.
inline constexpr std::size_t kPieceBytes = 512 * kKiB;

// The bytes that answer a request, but for those of the response's source.
std::string FormatResponse(const HttpResponse& response, bool keep_alive, bool with_body);

}  // namespace growler::server
