// An input is the lines of a request: its target, its X-Amz-Date, its Authorization header, and the
// name and value of each further header. A header that parses is the same once it is written out
// again, and no request passes for signed with a key that the fuzzer cannot know.

#include <array>
#include <string>

#include <fmt/format.h>

#include "core/base/check.h"
#include "core/base/hashes.h"
#include "core/base/text.h"
#include "fuzz/support/target.h"
#include "store/seeded_env.h"
#include "tools/server/sigv4.h"

void growler::fuzz::Try(std::string_view input) {
  using namespace server;
  const auto next_line = [&input] { return TakeLine(input); };
  HttpRequest request{.method = "POST", .target = std::string(next_line())};
  const auto add_header = [&](std::string_view name) { request.AddHeader(name, next_line()); };
  add_header("X-Amz-Date");
  add_header("Authorization");
  const std::string secret_key = Sha256::Of(request.headers);
  while (!input.empty()) add_header(next_line());

  const Result<Authorization> parsed = ParseAuthorization(request.Header("Authorization"));
  if (parsed) {
    const std::string written = fmt::format(
        "AWS4-HMAC-SHA256 Signature={},SignedHeaders={}, Credential={}/{}/{}/{}/aws4_request",
        parsed->signature, fmt::join(parsed->signed_headers, ";"), parsed->access_key, parsed->date,
        parsed->region, parsed->service);
    GROWLER_CHECK(ParseAuthorization(written).value() == *parsed);
  }

  constexpr std::array<std::string_view, 1> kHeadersToSign{"x-amz-target"};
  const SigningRules rules{"dynamodb", CanonicalPathOf(request.target), HexOf(Sha256::Of("")),
                           kHeadersToSign};
  GROWLER_CHECK(rules.canonical_path.starts_with('/'));
  const auto error = VerifySignature(request, rules, secret_key, SeededEnv::kStart);
  GROWLER_CHECK(error && error->kind != SignatureError::Kind::kSkewed);
  GROWLER_CHECK(parsed || error->kind != SignatureError::Kind::kMismatch);
}
