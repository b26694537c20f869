#include "tools/http/request_parser.h"

#include <algorithm>

// Beast 1.81 asserts, wrongly, that the last chunk does not arrive in pieces of certain sizes.
#define BOOST_DISABLE_ASSERTS
#include <boost/beast/core/string.hpp>
#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/status.hpp>
#include <fmt/core.h>

#include "core/model/limits.h"

namespace growler::server {
namespace {

namespace http = boost::beast::http;
using Code = boost::system::error_code;
using Text = boost::beast::string_view;

constexpr std::size_t kMaxHeaderBytes = 64 * kKiB;
constexpr int kHttp11 = 11;

RequestParser::Refusal RefusalFor(const Code& error) {
  if (error == http::error::body_limit) {
    return {413,
            fmt::format("The request body is larger than the limit of {} bytes", kMaxRequestBytes)};
  }
  if (error == http::error::header_limit) {
    return {431, fmt::format("The request headers are larger than the limit of {} bytes",
                             kMaxHeaderBytes)};
  }
  return {400, "The request is not valid HTTP: " + error.message()};
}

std::size_t BytesHeldBy(const auto& buffer) { return buffer.capacity() * sizeof buffer[0]; }

// A small buffer is kept for the next request, but an idle connection must not keep a large one.
template <typename Buffer>
void Recycle(Buffer& buffer) {
  constexpr std::size_t kKeptBytes = 2 * kKiB;
  BytesHeldBy(buffer) > kKeptBytes ? Buffer().swap(buffer) : buffer.clear();
}

}  // namespace

// Parses a single request.
class RequestParser::Beast final : public http::basic_parser<true> {
 public:
  explicit Beast(RequestParser& owner) : owner_(owner), request_(owner.request_) {
    header_limit(kMaxHeaderBytes);
    body_limit(boost::none);  // It would be checked before it is known whether to stream.
  }

  [[nodiscard]] bool streams() const { return streams_; }

  // As put, which does not count the part of a head that it has already taken.
  std::size_t Take(std::string_view bytes, Code& error) {
    const bool in_head = !is_header_done();
    eager(!in_head);
    const std::size_t taken = put(boost::asio::buffer(bytes), error);
    if (in_head) head_bytes_ += taken;
    if (head_bytes_ > kMaxHeaderBytes) error = http::error::header_limit;
    return taken;
  }

  [[nodiscard]] bool expects_continue() const {
    return version_ >= kHttp11 && boost::beast::iequals(request_.Header("Expect"), "100-continue");
  }

  void DropRequest() {
    for (std::string* part :
         {&request_.method, &request_.target, &request_.headers, &request_.body}) {
      Recycle(*part);
    }
    Recycle(request_.header_sizes);
    request_.stream = nullptr;
    Recycle(owner_.piece_);
    promised_bytes_ = 0;
  }

 private:
  void on_request_impl(http::verb /*verb*/, Text method, Text target, int version,
                       Code& /*error*/) override {
    request_.method = method;
    request_.target = target;
    version_ = version;
  }

  void on_field_impl(http::field /*field*/, Text name, Text value, Code& /*error*/) override {
    if (!streams_) request_.AddHeader(name, value);
  }

  void on_header_impl(Code& error) override {
    promised_bytes_ = content_length().value_or(0);
    streams_ = (chunked() || promised_bytes_ > kPieceBytes) && owner_.takes_stream_ &&
               owner_.takes_stream_(request_);
    if (!streams_ && promised_bytes_ > kMaxRequestBytes) error = http::error::body_limit;
  }

  std::size_t on_body_impl(Text bytes, Code& /*error*/) override {
    if (streams_) {
      if (owner_.piece_.empty()) owner_.piece_.reserve(kPieceBytes);
      owner_.piece_.append(bytes);
      return bytes.size();
    }
    // A promise alone gets no memory. But growing by doubling could end at twice the body.
    if (request_.body.size() + bytes.size() >= promised_bytes_ / 4)
      request_.body.reserve(promised_bytes_);
    request_.body.append(bytes);
    return bytes.size();
  }

  std::size_t on_chunk_body_impl(std::uint64_t /*remaining*/, Text bytes, Code& error) override {
    return on_body_impl(bytes, error);
  }

  void on_response_impl(int /*status*/, Text /*reason*/, int /*version*/,
                        Code& /*error*/) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>& /*length*/,
                         Code& /*error*/) override {}
  void on_chunk_header_impl(std::uint64_t size, Text /*extensions*/, Code& error) override {
    if (!streams_ && size > kMaxRequestBytes - request_.body.size())
      error = http::error::body_limit;
  }
  void on_finish_impl(Code& /*error*/) override {}

  RequestParser& owner_;
  HttpRequest& request_;
  bool streams_ = false;
  int version_ = 0;
  std::size_t head_bytes_ = 0;
  std::size_t promised_bytes_ = 0;
};

RequestParser::RequestParser(TakesStream takes_stream)
    : takes_stream_(std::move(takes_stream)), beast_(std::make_unique<Beast>(*this)) {}

RequestParser::~RequestParser() = default;

RequestParser::Progress RequestParser::Parse() {
  if (std::exchange(was_complete_, false)) {
    DropRequest();
    beast_ = std::make_unique<Beast>(*this);
    continue_sent_ = stream_begun_ = false;
  }
  // Some clients send a line break after a body.
  if (!beast_->got_some()) pending_.erase(0, pending_.find_first_not_of("\r\n"));

  Code error;
  while (!pending_.empty() && !beast_->is_done() && !error) {
    pending_.erase(0, beast_->Take(pending_, error));
    if (!error && beast_->streams() && !std::exchange(stream_begun_, true))
      return Progress::kStreamBegins;
  }
  if (pending_.empty() && (beast_->is_done() || !beast_->got_some())) Recycle(pending_);
  if (beast_->is_done() && !error) {
    // Older releases of botocore misread the next reply if they get none for an empty body.
    const bool is_empty = request_.body.empty() && !beast_->streams();
    if (is_empty && beast_->expects_continue() && !std::exchange(continue_sent_, true))
      return Progress::kNeedContinue;
    was_complete_ = true;
    return Progress::kComplete;
  }
  // Beast bounds neither the line before a chunk nor the headers after the last.
  if (error == http::error::need_more && pending_.size() > kMaxHeaderBytes)
    error = http::error::header_limit;
  if (error && error != http::error::need_more) {
    refusal_ = RefusalFor(error);
    return Progress::kRefused;
  }
  if (continue_sent_ || !beast_->is_header_done() || !beast_->expects_continue()) {
    return Progress::kNeedMore;
  }
  continue_sent_ = true;
  return Progress::kNeedContinue;
}

bool RequestParser::keep_alive() const { return beast_->is_done() && beast_->keep_alive(); }

bool RequestParser::mid_request() const { return beast_->got_some() && !beast_->is_done(); }

std::size_t RequestParser::held_bytes() const {
  return request_.method.capacity() + request_.target.capacity() + request_.headers.capacity() +
         BytesHeldBy(request_.header_sizes) + request_.body.capacity() + piece_.capacity() +
         pending_.capacity();
}

void RequestParser::DropRequest() { beast_->DropRequest(); }

std::string FormatResponse(const HttpResponse& response, bool keep_alive, bool with_body) {
  const std::string_view reason = http::obsolete_reason(static_cast<http::status>(response.status));
  constexpr std::size_t kOwnHeadBytes = 128;
  std::string bytes;
  bytes.reserve(kOwnHeadBytes + response.headers.size() + (with_body ? response.body.size() : 0));
  bytes.append("HTTP/1.1 ").append(std::to_string(response.status)).append(" ").append(reason);
  bytes.append("\r\n").append(response.headers);
  const bool has_length = response.status != 204 && response.status != 304;
  if (has_length) {
    bytes.append("Content-Length: ").append(std::to_string(response.body_size())).append("\r\n");
  }
  bytes.append(keep_alive ? "Connection: keep-alive\r\n\r\n" : "Connection: close\r\n\r\n");
  if (has_length && with_body) bytes += response.body;
  return bytes;
}

}  // namespace growler::server
