#include "tools/server/origin_guard.h"

#include <algorithm>

#include "core/base/check.h"
#include "core/base/text.h"
#include "core/codec/url.h"
#include "tools/server/caller.h"

namespace growler::server {
namespace {

HttpResponse AnswerPreflight(const HttpRequest& request) {
  return {.headers = fmt::format("Access-Control-Allow-Methods: GET, HEAD, POST, PUT, DELETE\r\n"
                                 "Access-Control-Allow-Headers: {}\r\n"
                                 "Access-Control-Allow-Private-Network: true\r\n"
                                 "Access-Control-Max-Age: 600\r\n",
                                 request.Header("Access-Control-Request-Headers"))};
}

}  // namespace

Result<AllowedOrigins> AllowedOrigins::Parse(std::string_view list) {
  AllowedOrigins allowed;
  while (!list.empty()) {
    const std::string_view entry = list.substr(0, list.find_first_of(", "));
    if (!entry.empty()) GROWLER_RETURN_IF_ERROR(allowed.Add(entry));
    list.remove_prefix(std::min(list.size(), entry.size() + 1));
  }
  return allowed;
}

bool AllowedOrigins::Contains(std::string_view origin) const {
  return all() || origins_.contains(ToLowerAscii(origin));
}

// Stores the entry as a browser would spell it.
Status AllowedOrigins::Add(std::string_view entry) {
  const std::string text = ToLowerAscii(entry);
  if (text == "*" || text == "null") {
    origins_.insert(text);
    return {};
  }
  if (text.find("://") == std::string::npos) {  // DynamoDB Local's documentation speaks of domains.
    if (Add("http://" + text)) return Add("https://" + text);
  } else if (std::optional<std::string> origin = NormalOrigin(text)) {
    origins_.insert(std::move(*origin));
    return {};
  }
  return Fail(ErrorCode::kInvalidArgument,
              "--cors takes * or origins such as http://localhost:3000, and {:?} is neither",
              entry);
}

void OriginGuard::Handle(const HttpRequest& request, Respond respond) {
  if (std::optional<std::string> objection = ObjectionTo(request)) {
    respond(Refuse(request.target, 403, std::move(*objection)));
    return;
  }
  const std::string_view origin = request.Header("Origin");
  if (origin.empty()) {
    inner_.Handle(request, std::move(respond));
    return;
  }
  Respond share = [origin, respond = std::move(respond)](HttpResponse response) {
    response.headers += fmt::format(
        "Access-Control-Allow-Origin: {}\r\nVary: Origin\r\n"
        "Access-Control-Expose-Headers: x-amzn-RequestId, x-amz-crc32, ETag, *\r\n",
        origin);
    respond(std::move(response));
  };
  request.method == "OPTIONS" ? share(AnswerPreflight(request))
                              : inner_.Handle(request, std::move(share));
}

std::optional<std::string> OriginGuard::ObjectionTo(const HttpRequest& request) const {
  if (allowed_.all()) return std::nullopt;
  // A browser names the page's origin in all but a GET or a HEAD. The server has no pages, so even
  // an origin that matches Host is a stranger's: one who pointed a name of theirs at this machine.
  if (const std::string_view origin = request.Header("Origin"); !origin.empty()) {
    if (allowed_.Contains(origin)) return std::nullopt;
    return fmt::format("Web pages from {:?} may not use this server, unless --cors names them",
                       origin);
  }
  if (const std::string_view context = request.Header("Sec-Fetch-Site");
      context == "cross-site" || context == "same-site") {
    // Such as an image from S3. A page can hide its address here, but cannot give another's.
    const std::string_view page = request.Header("Referer");
    if (allowed_.Contains(page.substr(0, page.find('/', page.find("//") + 2)))) return std::nullopt;
    return "A web page may not embed or open this server's routes";
  }
  // That stranger's GET shows only in Host. A signed POST without an origin is an SDK's.
  if (request.method == "POST" && !request.Header("Authorization").empty()) return std::nullopt;
  if (any_host_ || IsPrivateName(HostNameOf(request))) return std::nullopt;
  const std::string own = fmt::format("http://{}", request.Header("Host"));
  if (allowed_.Contains(own)) return std::nullopt;
  return fmt::format(
      "A web page could be behind a request to {:?}. Use 127.0.0.1, or name that "
      "origin in --cors, or give the server a --token",
      own);
}

}  // namespace growler::server
