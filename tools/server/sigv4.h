// AWS Signature Version 4 in an Authorization header or a presigned URL, for any service.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/s3/wire/aws_chunked.h"
#include "growler/env.h"
#include "growler/result.h"
#include "tools/http/http.h"

namespace growler::server {

// The parts of the header, as views of it.
struct Authorization {
  std::string_view access_key;
  std::string_view date;
  std::string_view region;
  std::string_view service;
  std::vector<std::string_view> signed_headers;  // Sorted, and each only once.
  std::string_view signature;

  bool operator==(const Authorization&) const = default;
};

// An error does not quote the header, which may hold a secret.
Result<Authorization> ParseAuthorization(std::string_view header);

// What the service that a request is for decides.
struct SigningRules {
  std::string_view service;
  std::string canonical_path;
  std::string payload_hash;
  // In lower case. A request that has one must sign it, as it must Host and X-Amz-Date.
  std::span<const std::string_view> headers_to_sign;
  // Whether the query may hold the signature. The caller must see to its expiry.
  bool takes_presigned = false;
};

// The target's path as every service but S3 signs it: normalised, and percent-encoded once more.
std::string CanonicalPathOf(std::string_view target);

// Each service has error names of its own for these.
struct SignatureError {
  enum class Kind : std::uint8_t { kMissing, kMalformed, kMismatch, kSkewed };

  Kind kind;
  std::string message;
};

// Nothing if the request was signed with `secret_key` within 15 minutes of `now`, for any access
// key and region.
std::optional<SignatureError> VerifySignature(const HttpRequest& request, const SigningRules& rules,
                                              std::string_view secret_key, Time now);

// For a request whose Authorization header has been verified. Null without one.
std::unique_ptr<s3::ChunkSignatures> ChunkSignaturesOf(const HttpRequest& request,
                                                       std::string_view secret_key);

}  // namespace growler::server
