#include "store/http/http_client.h"

#include <utility>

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
  HttpResponse answer;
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
  Exchange& exchange = *static_cast<Exchange*>(context);
  std::string& headers = exchange.answer.headers;
  const std::string_view line(data, size);
  exchange.header_bytes += size;
  if (exchange.header_bytes > kMaxReplyHeaderBytes) return 0;
  if (line.starts_with("HTTP/")) {
    headers.clear();  // Those so far were of an interim reply, or a proxy's.
  } else if (line.find(':') != std::string_view::npos) {
    headers += line;
  }
  return size;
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

Result<HttpResponse> HttpClient::Send(const HttpRequest& request, std::string_view shown,
                                      const HttpLogin& login) {
  GROWLER_ASSIGN_OR_RETURN(Owned<CURL> handle, Borrow());
  Result<HttpResponse> answer = SendOn(handle.get(), request, shown, login);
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
  const bool ready =
      set(CURLOPT_NOSIGNAL, 1L) &&
      set(CURLOPT_TIMEOUT_MS, static_cast<long>(options_.timeout.count())) &&
      set(CURLOPT_LOW_SPEED_LIMIT, options_.stall_timeout.count() > 0 ? 1L : 0L) &&
      set(CURLOPT_LOW_SPEED_TIME, static_cast<long>(options_.stall_timeout.count())) &&
      set(CURLOPT_CONNECTTIMEOUT, static_cast<long>(options_.stall_timeout.count())) &&
      set(CURLOPT_USERAGENT, "growler/" GROWLER_VERSION) &&
      (options_.sigv4.empty() || set(CURLOPT_AWS_SIGV4, options_.sigv4.c_str())) &&
      set(CURLOPT_PREREQFUNCTION, &BeforeSending) && set(CURLOPT_HEADERFUNCTION, &OnHeader) &&
      set(CURLOPT_WRITEFUNCTION, &OnBody);
  if (!ready) return Fail(ErrorCode::kIo, "Reaching a server needs libcurl 7.80 or later");
  return handle;
}

Result<HttpResponse> HttpClient::SendOn(CURL* handle, const HttpRequest& request,
                                        std::string_view shown, const HttpLogin& login) const {
  GROWLER_ASSIGN_OR_RETURN(const bool loopback, IsLoopbackUrl(request.target));
  Owned<curl_slist> headers(nullptr, curl_->slist_free_all);
  request.ForEachHeader([&](std::string_view name, std::string_view value) {
    const std::string line = fmt::format("{}: {}", name, value);
    headers.reset(curl_->slist_append(headers.release(), line.c_str()));
    GROWLER_CHECK(headers != nullptr);
  });
  const auto set = [&](CURLoption option, auto value) {
    curl_->easy_setopt(handle, option, value);
  };
  const bool anonymous = login.user.empty() && options_.sigv4.empty();
  set(CURLOPT_URL, request.target.c_str());
  set(CURLOPT_PROXY, loopback || !options_.may_use_proxy ? "" : nullptr);
  set(CURLOPT_USERNAME, anonymous ? nullptr : login.user.c_str());
  set(CURLOPT_PASSWORD, anonymous ? nullptr : login.password.c_str());
  set(CURLOPT_HTTPHEADER, headers.get());
  if (request.method == "POST" || request.method == "PUT") {
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
    set(CURLOPT_POSTFIELDS, request.body.c_str());
  } else {
    set(CURLOPT_HTTPGET, 1L);
  }
  set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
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
