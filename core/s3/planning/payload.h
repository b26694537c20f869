// A request's body, once it has been decoded, verified and, if it is large, staged.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/s3/storage/staging.h"
#include "core/s3/wire/aws_chunked.h"
#include "core/s3/wire/checksum.h"
#include "core/s3/wire/request.h"

namespace growler::s3 {

// Of one put, one part or one copy.
inline constexpr std::uint64_t kMaxUploadBytes = std::uint64_t{5} << 30U;

struct Payload {
  std::uint64_t size = 0;
  Staging::Body staged;  // Its first chunks, if any.
  std::string rest;
  std::map<Algorithm, std::string> checksums;
  Algorithm given = Algorithm::kNone;  // The one of them that the client sent.
};

class PayloadWriter {
 public:
  void Compute(Algorithm algorithm);
  // Without `staging`, all stays in memory.
  Status Add(std::string_view bytes, Staging* staging);
  Payload Finish();

  [[nodiscard]] std::uint64_t size() const { return payload_.size; }

 private:
  Payload payload_;
  std::map<Algorithm, std::unique_ptr<Hasher>> hashers_;
};

// Takes a body as it comes over the wire.
class PayloadReader {
 public:
  // The request must outlive it. See AwsChunkedDecoder for `signatures`.
  static Result<std::unique_ptr<PayloadReader>> For(
      const Request& request, std::unique_ptr<ChunkSignatures> signatures = nullptr);
  // For a whole body, which stays in memory.
  static Result<Payload> Read(const Request& request, std::string_view body);

  Status Add(std::string_view bytes, Staging* staging);
  Result<Payload> Finish();

 private:
  explicit PayloadReader(const Request& request) : request_(request) {}

  Status Expect();
  Status ExpectChecksum();

  const Request& request_;
  PayloadWriter writer_;
  std::optional<AwsChunkedDecoder> decoder_;
  std::optional<std::uint64_t> size_;
  std::string md5_;
  std::string sha256_;  // In hexadecimal.
  const AlgorithmInfo* algorithm_ = nullptr;
  std::optional<std::string> checksum_;  // Empty if it is to come in the trailer.
};

// The bytes of a checksum in a header or a trailer.
Result<std::string> DecodeChecksum(const AlgorithmInfo& algorithm, std::string_view text);
Failure WrongChecksum(const AlgorithmInfo& algorithm);

}  // namespace growler::s3
