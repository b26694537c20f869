#include "store/http/http_client.h"

#include <utility>

#include <strings.h>

#include "core/base/check.h"
#include "core/model/limits.h"

namespace growler {
namespace {

// DynamoDB's largest reply holds 16 MB of items, which JSON's escapes can multiply.
constexpr std::size_t kMaxReplyBytes = 128 * kMiB;
// libcurl keeps every header, and older releases do not bound their sum.
constexpr std::size_t kMaxReplyHeaderBytes = 64 * kKiB;

// One request and its reply, as libcurl's callbacks see them.
struct Exchange {
  bool idempotent;
  bool sent = false;
  std::size_t header_bytes = 0;
  HttpAnswer answer;
};

// When a kept-alive connection dies, libcurl sends the request again on a new one. The server may
// have applied the first copy, so that choice belongs to the caller.
int BeforeSending(void* context, char* /*remote_ip*/, char* /*local_ip*/, int /*remote_port*/,
                  int /*local_port*/) {
  Exchange& exchange = *static_cast<Exchange*>(context);
  const bool again = std::exchange(exchange.sent, true);
  return again && !exchange.idempotent ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
}

std::size_t OnHeader(char* data, std::size_t /*one*/, std::size_t size, void* context) {
  constexpr std::string_view kName = "x-amz-crc32:";
  Exchange& exchange = *static_cast<Exchange*>(context);
  if (size > kName.size() && strncasecmp(data, kName.data(), kName.size()) == 0) {
    std::string value(data + kName.size(), size - kName.size());
    std::erase_if(value, [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; });
    exchange.answer.amz_crc32 = std::move(value);
  }
  exchange.header_bytes += size;
  return exchange.header_bytes <= kMaxReplyHeaderBytes ? size : 0;
}

std::size_t OnBody(char* data, std::size_t /*one*/, std::size_t size, void* context) {
  std::string& body = static_cast<Exchange*>(context)->answer.body;
  if (body.size() + size > kMaxReplyBytes) return 0;
  body.append(data, size);
  return size;
}

Failure FailureOfTransfer(const Curl& curl, CURLcode code, bool sent, std::string_view shown) {
  if (code == CURLE_ABORTED_BY_CALLBACK) return NoUsableReply(shown, "the connection was closed");
  if (code == CURLE_WRITE_ERROR) {
    return NoUsableReply(
        shown, fmt::format("it is too large: the limits are {} KB of headers and {} MB of body",
                           kMaxReplyHeaderBytes / kKiB, kMaxReplyBytes / kMiB));
  }
  if (sent) return NoUsableReply(shown, curl.easy_strerror(code));
  return Fail(ErrorCode::kUnreachable, "Cannot reach {}: {}", shown, curl.easy_strerror(code));
}

}  // namespace

Result<std::unique_ptr<HttpClient>> HttpClient::Create(Options options) {
  if (options.timeout <= Duration::zero()) {
    return Fail(ErrorCode::kInvalidArgument, "The time-out must be positive");
  }
  const Result<Curl>& curl = Curl::Load();
  if (!curl) return Failure(curl.error());
  return std::make_unique<HttpClient>(*curl, std::move(options));
}

Result<HttpAnswer> HttpClient::Send(const HttpCall& call, std::string_view shown) {
  GROWLER_ASSIGN_OR_RETURN(Owned<CURL> handle, Borrow());
  Result<HttpAnswer> answer = SendOn(handle.get(), call, shown);
  const std::lock_guard lock(mutex_);
  idle_.push_back(std::move(handle));
  return answer;
}

// A handle serves one thread at a time.
Result<Owned<CURL>> HttpClient::Borrow() {
  const std::lock_guard lock(mutex_);
  if (!idle_.empty()) {
    Owned<CURL> handle = std::move(idle_.back());
    idle_.pop_back();
    return handle;
  }
  Owned<CURL> handle(curl_->easy_init(), curl_->easy_cleanup);
  GROWLER_CHECK(handle != nullptr);
  const auto set = [&](CURLoption option, auto value) {
    return curl_->easy_setopt(handle.get(), option, value) == CURLE_OK;
  };
  const bool ready = set(CURLOPT_NOSIGNAL, 1L) &&
                     set(CURLOPT_TIMEOUT_MS, static_cast<long>(options_.timeout.count())) &&
                     set(CURLOPT_USERAGENT, "growler/" GROWLER_VERSION) &&
                     (options_.sigv4.empty() || set(CURLOPT_AWS_SIGV4, options_.sigv4.c_str())) &&
                     set(CURLOPT_PREREQFUNCTION, &BeforeSending) &&
                     set(CURLOPT_HEADERFUNCTION, &OnHeader) && set(CURLOPT_WRITEFUNCTION, &OnBody);
  if (!ready) return Fail(ErrorCode::kIo, "Reaching a server needs libcurl 7.80 or later");
  return handle;
}

Result<HttpAnswer> HttpClient::SendOn(CURL* handle, const HttpCall& call,
                                      std::string_view shown) const {
  GROWLER_ASSIGN_OR_RETURN(const bool loopback, IsLoopbackUrl(call.url));
  Owned<curl_slist> headers(nullptr, curl_->slist_free_all);
  for (const std::string& header : call.headers) {
    headers.reset(curl_->slist_append(headers.release(), header.c_str()));
    GROWLER_CHECK(headers != nullptr);
  }
  const auto set = [&](CURLoption option, auto value) {
    curl_->easy_setopt(handle, option, value);
  };
  const bool anonymous = call.user.empty() && options_.sigv4.empty();
  set(CURLOPT_URL, call.url.c_str());
  set(CURLOPT_PROXY, loopback ? "" : nullptr);
  set(CURLOPT_USERNAME, anonymous ? nullptr : call.user.c_str());
  set(CURLOPT_PASSWORD, anonymous ? nullptr : call.password.c_str());
  set(CURLOPT_HTTPHEADER, headers.get());
  if (call.body) {
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(call.body->size()));
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size is set above.
    set(CURLOPT_POSTFIELDS, call.body->empty() ? "" : call.body->data());
  } else {
    set(CURLOPT_HTTPGET, 1L);
  }
  set(CURLOPT_CUSTOMREQUEST, call.method);
  Exchange exchange{options_.idempotent};
  for (const CURLoption context : {CURLOPT_PREREQDATA, CURLOPT_HEADERDATA, CURLOPT_WRITEDATA}) {
    set(context, &exchange);
  }

  if (const CURLcode code = curl_->easy_perform(handle); code != CURLE_OK) {
    return FailureOfTransfer(*curl_, code, exchange.sent, shown);
  }
  long status = 0;
  curl_->easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
  exchange.answer.status = static_cast<int>(status);
  return std::move(exchange.answer);
}

Failure NoUsableReply(std::string_view shown, std::string_view cause) {
  return Fail(ErrorCode::kNoReply, "No usable reply from {}: {}", shown, cause);
}

}  // namespace growler
