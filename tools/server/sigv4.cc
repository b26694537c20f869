#include "tools/server/sigv4.h"

#include <algorithm>
#include <chrono>
#include <functional>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "core/base/check.h"
#include "core/base/hashes.h"
#include "core/base/text.h"
#include "core/codec/calendar.h"
#include "core/codec/url.h"
#include "tools/server/caller.h"

namespace growler::server {
namespace {

using HeaderValues = std::map<std::string, std::string, std::less<>>;

constexpr std::string_view kAlgorithm = "AWS4-HMAC-SHA256";
constexpr const char* kAmzDateFormat = "%Y%m%dT%H%M%SZ";
constexpr std::string_view kScopeEnd = "aws4_request";
constexpr std::string_view kSignatureParameter = "X-Amz-Signature";
constexpr std::string_view kBlanks = " \t";
constexpr std::chrono::minutes kMaxSkew{15};

std::string_view Trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(kBlanks)));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

// From the right, since a made-up access key may have slashes of its own.
Status ParseCredential(std::string_view text, Authorization& parsed) {
  std::string_view end;
  for (std::string_view* part : {&end, &parsed.service, &parsed.region, &parsed.date}) {
    const std::size_t slash = text.rfind('/');
    if (slash == std::string_view::npos) break;
    *part = text.substr(slash + 1);
    text = text.substr(0, slash);
  }
  parsed.access_key = text;
  if (end == kScopeEnd && !parsed.date.empty() && !text.empty()) return {};
  return Invalid("Credential must have the form KEY/DATE/REGION/SERVICE/{}", kScopeEnd);
}

std::string AmzDateOf(Time time) {
  return FormatTime(kAmzDateFormat, std::chrono::floor<std::chrono::seconds>(time));
}

// As X-Amz-Date would give it, for which Date may stand in.
std::string SigningTimeOf(const HttpRequest& request) {
  const std::string_view own = request.Header("X-Amz-Date");
  const auto date = own.empty() ? ParseHttpDate(request.Header("Date")) : std::nullopt;
  return date ? AmzDateOf(*date) : std::string(own);
}

// By name in lower case. Blanks are collapsed, and the values of a repeated header joined.
HeaderValues CanonicalHeadersOf(const HttpRequest& request) {
  HeaderValues headers;
  request.ForEachHeader([&headers](std::string_view name, std::string_view sent) {
    const auto [entry, is_first] = headers.try_emplace(ToLowerAscii(name));
    std::string& value = entry->second;
    if (!is_first) value += ',';
    for (const char c : Trimmed(sent)) {
      const bool blank = kBlanks.find(c) != std::string_view::npos;
      if (!blank || !value.ends_with(' ')) value += blank ? ' ' : c;
    }
  });
  return headers;
}

// A client may send other escapes than it signs.
std::string CanonicalQueryOf(const Target& target) {
  std::vector<std::pair<std::string, std::string>> parameters;
  for (const auto& [name, value] : target.query) {
    if (name != kSignatureParameter)
      parameters.emplace_back(PercentEncode(name), PercentEncode(value));
  }
  std::ranges::sort(parameters);
  std::string query;
  for (const auto& [name, value] : parameters)
    query += fmt::format("{}{}={}", query.empty() ? "" : "&", name, value);
  return query;
}

// The header that says what a presigned URL does.
std::string AuthorizationIn(const Target& target) {
  const auto value_of = [&target](std::string_view name) {
    return target.Parameter(name).value_or("");
  };
  return fmt::format("{} Credential={},SignedHeaders={},Signature={}", value_of("X-Amz-Algorithm"),
                     value_of("X-Amz-Credential"), value_of("X-Amz-SignedHeaders"),
                     value_of(kSignatureParameter));
}

// Signs as the sender of one request does.
class Signer {
 public:
  Signer(const Authorization& given, std::string_view date, std::string_view secret_key)
      : key_(fmt::format("AWS4{}", secret_key)) {
    const auto scope = {given.date, given.region, given.service, kScopeEnd};
    for (const std::string_view part : scope) key_ = Hmac<Sha256>(key_, part);
    date_and_scope_ = fmt::format("{}\n{}", date, fmt::join(scope, "/"));
  }

  [[nodiscard]] std::string Sign(std::string_view kind, std::string_view text) const {
    return HexOf(
        Hmac<Sha256>(key_, fmt::format("{}{}\n{}\n{}", kAlgorithm, kind, date_and_scope_, text)));
  }

 private:
  std::string key_;
  std::string date_and_scope_;
};

// Each signs the one before it.
class SignatureChain final : public s3::ChunkSignatures {
 public:
  SignatureChain(Signer signer, std::string_view first)
      : signer_(std::move(signer)), last_(first) {}

  bool IsNextChunk(std::string_view signature, std::string_view digest) override {
    last_ = signer_.Sign("-PAYLOAD",
                         fmt::format("{}\n{}\n{}", last_, HexOf(Sha256::Of("")), HexOf(digest)));
    return IsSameSecret(signature, last_);
  }
  bool IsTrailer(std::string_view signature, std::string_view digest) override {
    return IsSameSecret(signature,
                        signer_.Sign("-TRAILER", fmt::format("{}\n{}", last_, HexOf(digest))));
  }

 private:
  Signer signer_;
  std::string last_;
};

Status CheckSignedHeaders(const Authorization& given, const HeaderValues& headers,
                          const SigningRules& rules) {
  std::vector<std::string_view> required{"host"};
  if (headers.contains("x-amz-date")) required.emplace_back("x-amz-date");
  for (const std::string_view name : rules.headers_to_sign) {
    if (headers.contains(name)) required.push_back(name);
  }
  for (const std::string_view name : required) {
    if (!std::ranges::binary_search(given.signed_headers, name))
      return Invalid("The header '{}' must be among SignedHeaders", name);
  }
  return {};
}

std::string CanonicalRequestOf(const HttpRequest& request, const Target& target,
                               const HeaderValues& headers, const Authorization& given,
                               const SigningRules& rules) {
  std::string canonical =
      fmt::format("{}\n{}\n{}\n", request.method, rules.canonical_path, CanonicalQueryOf(target));
  for (const std::string_view name : given.signed_headers) {
    const auto found = headers.find(name);
    canonical += fmt::format("{}:{}\n", name, found == headers.end() ? "" : found->second);
  }
  return canonical +
         fmt::format("\n{}\n{}", fmt::join(given.signed_headers, ";"), rules.payload_hash);
}

// SDKs know the first words of these messages, and then correct their clocks.
std::optional<SignatureError> CheckSkew(Time signed_at, Time now) {
  if (std::chrono::abs(now - signed_at) <= kMaxSkew) return std::nullopt;
  return SignatureError{
      SignatureError::Kind::kSkewed,
      fmt::format("Signature {}: {} is more than {} minutes from the server's time, {}",
                  signed_at < now ? "expired" : "not yet current", AmzDateOf(signed_at),
                  kMaxSkew.count(), AmzDateOf(now))};
}

}  // namespace

Result<Authorization> ParseAuthorization(std::string_view header) {
  if (TakeUntil(" ", header) != kAlgorithm)
    return Invalid("The Authorization header must start with {}", kAlgorithm);
  std::map<std::string_view, std::string_view> parameters{
      {"Credential", ""}, {"SignedHeaders", ""}, {"Signature", ""}};
  while (!header.empty()) {
    std::string_view value = Trimmed(TakeUntil(",", header));
    const auto known = parameters.find(TakeUntil("=", value));
    if (known == parameters.end() || !known->second.empty())
      return Invalid("The Authorization header has an unknown or a repeated parameter");
    known->second = value;
  }
  for (const auto& [name, value] : parameters) {
    if (value.empty()) return Invalid("The Authorization header needs the parameter '{}'", name);
  }
  Authorization parsed{.signature = parameters["Signature"]};
  GROWLER_RETURN_IF_ERROR(ParseCredential(parameters["Credential"], parsed));
  // A name that came again and again would have its value hashed as often.
  for (std::string_view names = parameters["SignedHeaders"]; !names.empty();) {
    const std::string_view name = TakeUntil(";", names);
    if (name.empty() || name.find_first_of(kBlanks) != std::string_view::npos ||
        (!parsed.signed_headers.empty() && name <= parsed.signed_headers.back())) {
      return Invalid("SignedHeaders must be a sorted list of different names");
    }
    parsed.signed_headers.push_back(name);
  }
  return parsed;
}

std::string CanonicalPathOf(std::string_view target) {
  std::string_view rest = TakeUntil("?", target);
  const bool is_folder = rest.ends_with('/');
  std::string path;
  while (!rest.empty()) {
    const std::string_view segment = TakeUntil("/", rest);
    if (segment == ".." && !path.empty()) path.resize(path.rfind('/'));
    if (segment.empty() || segment == "." || segment == "..") continue;
    path += '/' + PercentEncode(segment);
  }
  return path.empty() || is_folder ? path + '/' : path;
}

std::optional<SignatureError> VerifySignature(const HttpRequest& request, const SigningRules& rules,
                                              std::string_view secret_key, Time now) {
  using enum SignatureError::Kind;
  std::string_view query = request.target;
  TakeUntil("?", query);
  const Result<Target> target = Target::Parse(fmt::format("?{}", query));
  if (!target) return SignatureError{kMalformed, "The query has a bad % escape"};
  const bool is_presigned = target->Parameter(kSignatureParameter).has_value();
  if (is_presigned && (!rules.takes_presigned || !request.Header("Authorization").empty() ||
                       !target->Parameter("X-Amz-Expires"))) {
    return SignatureError{
        kMalformed,
        "Only S3 takes X-Amz-Signature: with X-Amz-Expires, and without an Authorization header"};
  }
  const std::string header =
      is_presigned ? AuthorizationIn(*target) : std::string(request.Header("Authorization"));
  if (header.empty()) return SignatureError{kMissing, "The request is not signed"};
  const Result<Authorization> given = ParseAuthorization(header);
  if (!given) return SignatureError{kMalformed, given.error().message};
  const std::string date =
      is_presigned ? target->Parameter("X-Amz-Date").value_or("") : SigningTimeOf(request);
  const std::optional<Time> signed_at = ParseTime(kAmzDateFormat, date);
  if (!signed_at)
    return SignatureError{kMalformed, "X-Amz-Date must be a time such as 20260131T235959Z"};
  const HeaderValues headers = CanonicalHeadersOf(request);
  if (const Status status = CheckSignedHeaders(*given, headers, rules); !status)
    return SignatureError{kMalformed, status.error().message};
  if (given->service != rules.service || given->date != date.substr(0, date.find('T'))) {
    return SignatureError{
        kMismatch, fmt::format("Credential must name the day of X-Amz-Date and the service '{}'",
                               rules.service)};
  }
  const std::string canonical = CanonicalRequestOf(request, *target, headers, *given, rules);
  if (!IsSameSecret(given->signature,
                    Signer(*given, date, secret_key).Sign("", HexOf(Sha256::Of(canonical)))))
    return SignatureError{kMismatch, "The request's signature does not match"};
  return is_presigned && *signed_at <= now ? std::nullopt : CheckSkew(*signed_at, now);
}

std::unique_ptr<s3::ChunkSignatures> ChunkSignaturesOf(const HttpRequest& request,
                                                       std::string_view secret_key) {
  const Result<Authorization> given = ParseAuthorization(request.Header("Authorization"));
  if (!given) return nullptr;
  return std::make_unique<SignatureChain>(Signer(*given, SigningTimeOf(request), secret_key),
                                          given->signature);
}

}  // namespace growler::server
