// An input is the bytes of a connection. Its first byte says in what pieces the rest arrives, which
// must make no difference. Each request then meets the origin guard and the admin routes, on
// databases in memory. No socket is opened.

#include <algorithm>
#include <memory>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "core/base/check.h"
#include "core/base/text.h"
#include "core/wire/flat_object.h"
#include "fuzz/support/target.h"
#include "store/seeded_env.h"
#include "tools/http/request_parser.h"
#include "tools/server/admin_routes.h"
#include "tools/server/caller.h"
#include "tools/server/origin_guard.h"

namespace growler::fuzz {
namespace {

using namespace server;

std::vector<HttpRequest> RequestsIn(std::string_view bytes, std::size_t piece_size) {
  using Progress = RequestParser::Progress;
  std::vector<HttpRequest> requests;
  RequestParser parser([](const HttpRequest& head) { return head.method == "PUT"; });
  for (std::size_t next = 0; next < bytes.size(); next += piece_size) {
    parser.Add(bytes.substr(next, piece_size));
    for (Progress now = parser.Parse(); now != Progress::kNeedMore; now = parser.Parse()) {
      if (now == Progress::kComplete)
        requests.emplace_back(parser.request()).body += parser.TakePiece();
      if (now != Progress::kRefused) continue;
      GROWLER_CHECK(parser.refusal().status / 100 == 4 && !parser.refusal().cause.empty());
      return requests;
    }
  }
  return requests;
}

class AdminService final : public HttpService {
 public:
  void Handle(const HttpRequest& request, Respond respond) override {
    GROWLER_CHECK(request.Header("Origin").empty() ||
                  ToLowerAscii(request.Header("Origin")) == "http://a.test");
    GROWLER_CHECK(request.Header("Host").starts_with(AddressReachedBy(request)));
    if (!request.target.starts_with(kAdminPrefix)) return respond({});
    if (!databases_) databases_ = Databases::Open({.isolate = true}, env_).value();
    HttpResponse response = AnswerAdmin(request, *databases_);
    const wire::FlatObject body = wire::FlatObject::Parse(response.body).value();
    GROWLER_CHECK(response.status < 500);
    GROWLER_CHECK(body.String("message").empty() == (response.status == 200));
    GROWLER_CHECK(!body.Number("ahead_seconds").starts_with('-'));
    respond(std::move(response));
  }

  HttpResponse Refuse(std::string_view /*target*/, int status, std::string cause) override {
    return {status, "", cause};
  }

 private:
  SeededEnv env_{0};
  std::unique_ptr<Databases> databases_;
};

// What a reply repeats of its request must not end a header, or the headers.
void CheckHeaders(const HttpResponse& response) {
  for (std::string_view rest = response.headers; !rest.empty();) {
    const std::string_view line = TakeLine(rest);
    GROWLER_CHECK(line.find(": ") < line.size() && line.find('\r') == line.size() - 1);
  }
}

}  // namespace

void Try(std::string_view input) {
  const std::size_t piece_size = 1 + TakeBelow(256, input);
  const std::vector<HttpRequest> requests = RequestsIn(input, piece_size);
  const auto parts = [](const HttpRequest& request) {
    return std::tie(request.method, request.target, request.headers, request.header_sizes,
                    request.body);
  };
  GROWLER_CHECK(std::ranges::equal(requests, RequestsIn(input, input.size()), {}, parts, parts));

  static const AllowedOrigins kAllowed = AllowedOrigins::Parse("http://a.test").value();
  AdminService admin;
  OriginGuard guard(admin, kAllowed);
  for (const HttpRequest& request : requests) guard.Handle(request, CheckHeaders);
}

}  // namespace growler::fuzz
