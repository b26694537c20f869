#include "core/s3/planning/payload.h"

#include <algorithm>
#include <utility>

#include "core/base/check.h"
#include "core/base/parse_number.h"
#include "core/base/text.h"
#include "core/codec/base64.h"
#include "core/s3/wire/errors.h"

namespace growler::s3 {
namespace {

Failure TooLarge(std::uint64_t size) {
  return Refuse(Code::kEntityTooLarge, {{"ProposedSize", std::to_string(size)},
                                        {"MaxSizeAllowed", std::to_string(kMaxUploadBytes)}});
}

const AlgorithmInfo* AlgorithmOfHeader(std::string_view name) {
  constexpr std::string_view kStart = "x-amz-checksum-";
  if (!EqualsIgnoringCase(name.substr(0, kStart.size()), kStart)) return nullptr;
  return AlgorithmNamed(name.substr(kStart.size()));
}

}  // namespace

void PayloadWriter::Compute(Algorithm algorithm) {
  if (!hashers_.contains(algorithm)) hashers_[algorithm] = Hasher::For(algorithm);
}

Status PayloadWriter::Add(std::string_view bytes, Staging* staging) {
  if (payload_.size + bytes.size() > kMaxUploadBytes) return TooLarge(payload_.size + bytes.size());
  for (const auto& [algorithm, hasher] : hashers_) hasher->Add(bytes);
  std::string& rest = payload_.rest;
  while (!bytes.empty()) {
    if (staging != nullptr && rest.size() == kChunkBytes) {
      GROWLER_RETURN_IF_ERROR(staging->Add(payload_.staged, (payload_.size / kChunkBytes) - 1,
                                           std::exchange(rest, {})));
      rest.reserve(kChunkBytes);
    }
    const std::string_view piece =
        staging != nullptr ? bytes.substr(0, kChunkBytes - rest.size()) : bytes;
    rest += piece;
    payload_.size += piece.size();
    bytes.remove_prefix(piece.size());
  }
  return {};
}

Payload PayloadWriter::Finish() {
  for (const auto& [algorithm, hasher] : hashers_) payload_.checksums[algorithm] = hasher->Finish();
  return std::move(payload_);
}

Result<std::unique_ptr<PayloadReader>> PayloadReader::For(
    const Request& request, std::unique_ptr<ChunkSignatures> signatures) {
  std::unique_ptr<PayloadReader> reader(new PayloadReader(request));
  if (request.Header("x-amz-content-sha256").starts_with("STREAMING-"))
    reader->decoder_.emplace(std::move(signatures));
  if (!request.only_reads()) GROWLER_RETURN_IF_ERROR(reader->Expect());
  return reader;
}

Result<Payload> PayloadReader::Read(const Request& request, std::string_view body) {
  GROWLER_ASSIGN_OR_RETURN(const auto reader, For(request));
  GROWLER_RETURN_IF_ERROR(reader->Add(body, nullptr));
  return reader->Finish();
}

Status PayloadReader::Expect() {
  constexpr std::size_t kSha256Digits = 64;
  const std::string_view hash = request_.Header("x-amz-content-sha256");
  if (hash.size() == kSha256Digits && !decoder_) {
    sha256_ = ToLowerAscii(hash);
    writer_.Compute(Algorithm::kSha256);
  } else if (!hash.empty() && hash != "UNSIGNED-PAYLOAD" && !decoder_) {
    return InvalidArgument(
        "x-amz-content-sha256 must be UNSIGNED-PAYLOAD, STREAMING-UNSIGNED-PAYLOAD-TRAILER, "
        "STREAMING-AWS4-HMAC-SHA256-PAYLOAD, STREAMING-AWS4-HMAC-SHA256-PAYLOAD-TRAILER or a valid "
        "sha256 value.",
        "x-amz-content-sha256", hash);
  }
  if (request_.HasHeader("Content-MD5")) {
    const std::string_view text = request_.Header("Content-MD5");
    md5_ = DecodeBase64(text).value_or("");
    if (md5_.size() != InfoOf(Algorithm::kMd5)->bytes)
      return Refuse(Code::kInvalidDigest, {{"Content-MD5", std::string(text)}});
  }
  if (request_.uploads() || !md5_.empty()) writer_.Compute(Algorithm::kMd5);
  // The checksum of a completion is the object's.
  if (request_.operation != Operation::kCompleteMultipartUpload && !request_.copies())
    GROWLER_RETURN_IF_ERROR(ExpectChecksum());
  if (!request_.uploads()) return {};

  size_ = ParseNumber<std::uint64_t>(
      request_.Header(decoder_ ? "x-amz-decoded-content-length" : "Content-Length"));
  if (!size_ && (decoder_ || !request_.HasHeader("Transfer-Encoding")))
    return Refuse(Code::kMissingContentLength);
  if (size_ > kMaxUploadBytes) return TooLarge(*size_);
  // A part does not say which CRC its upload is to have.
  const bool is_part = request_.operation == Operation::kUploadPart;
  if (is_part || algorithm_ == nullptr) writer_.Compute(Algorithm::kCrc64Nvme);
  if (is_part && algorithm_ == nullptr) {
    writer_.Compute(Algorithm::kCrc32);
    writer_.Compute(Algorithm::kCrc32c);
  }
  return {};
}

Status PayloadReader::ExpectChecksum() {
  int count = 0;
  std::optional<std::string_view> text;
  request_.head.ForEachHeader([&](std::string_view name, std::string_view value) {
    const bool in_trailer = EqualsIgnoringCase(name, "x-amz-trailer");
    const AlgorithmInfo* named = AlgorithmOfHeader(in_trailer ? value : name);
    if (named == nullptr) return;
    ++count;
    algorithm_ = named;
    if (!in_trailer) text = value;
  });
  if (count > 1) {
    return Refuse(Code::kInvalidRequest,
                  "Expecting a single x-amz-checksum- header. Multiple checksum Types are not "
                  "allowed.");
  }
  const std::string_view announced = request_.Header("x-amz-sdk-checksum-algorithm");
  if (count == 0 && !announced.empty()) {
    return Refuse(Code::kInvalidRequest,
                  "x-amz-sdk-checksum-algorithm specified, but no corresponding x-amz-checksum-* "
                  "or x-amz-trailer headers were found.");
  }
  if (algorithm_ == nullptr) return {};
  writer_.Compute(algorithm_->algorithm);
  if (text) {
    GROWLER_ASSIGN_OR_RETURN(checksum_, DecodeChecksum(*algorithm_, *text));
  }
  return {};
}

Status PayloadReader::Add(std::string_view bytes, Staging* staging) {
  if (!request_.uploads()) staging = nullptr;
  const auto write = [&](std::string_view decoded) -> Status {
    if (size_ && writer_.size() + decoded.size() > *size_) return Refuse(Code::kIncompleteBody);
    return writer_.Add(decoded, staging);
  };
  return decoder_ ? decoder_->Add(bytes, write) : write(bytes);
}

Result<Payload> PayloadReader::Finish() {
  std::map<std::string, std::string> trailer;
  if (decoder_) {
    GROWLER_ASSIGN_OR_RETURN(trailer, decoder_->Finish());
  }
  Payload payload = writer_.Finish();
  if (size_ && payload.size != *size_) {
    return Refuse(Code::kIncompleteBody, {{"NumberBytesExpected", std::to_string(*size_)},
                                          {"NumberBytesProvided", std::to_string(payload.size)}});
  }
  if (!sha256_.empty() && HexOf(payload.checksums[Algorithm::kSha256]) != sha256_) {
    return Refuse(Code::kXAmzContentSha256Mismatch,
                  {{"ClientComputedContentSHA256", sha256_},
                   {"S3ComputedContentSHA256", HexOf(payload.checksums[Algorithm::kSha256])}});
  }
  if (algorithm_ != nullptr) {
    const auto field = trailer.find(std::string(algorithm_->header));
    if (!checksum_ && field == trailer.end()) return Refuse(Code::kMalformedTrailerError);
    if (!checksum_) {
      GROWLER_ASSIGN_OR_RETURN(checksum_, DecodeChecksum(*algorithm_, field->second));
    }
    payload.given = algorithm_->algorithm;
    if (checksum_ != payload.checksums[payload.given]) return WrongChecksum(*algorithm_);
  }
  if (!md5_.empty() && md5_ != payload.checksums[Algorithm::kMd5]) {
    return Refuse(Code::kBadDigest,
                  {{"ExpectedDigest",
                    request_.operation == Operation::kPutObject ? HexOf(md5_) : EncodeBase64(md5_)},
                   {"CalculatedDigest", EncodeBase64(payload.checksums[Algorithm::kMd5])}});
  }
  return payload;
}

Result<std::string> DecodeChecksum(const AlgorithmInfo& algorithm, std::string_view text) {
  std::string bytes = DecodeBase64(text).value_or("");
  if (bytes.size() == algorithm.bytes) return bytes;
  return Refuse(Code::kInvalidRequest,
                fmt::format("Value for {} header is invalid.", algorithm.header));
}

Failure WrongChecksum(const AlgorithmInfo& algorithm) {
  return Refuse(
      Code::kBadDigest,
      fmt::format("The {} you specified did not match the calculated checksum.", algorithm.name));
}

}  // namespace growler::s3
