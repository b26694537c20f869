#include "core/s3/wire/aws_chunked.h"

#include <algorithm>
#include <utility>

#include <boost/algorithm/string/trim.hpp>
#include <fmt/core.h>

#include "core/base/check.h"
#include "core/base/parse_number.h"
#include "core/base/text.h"
#include "core/s3/wire/errors.h"

namespace growler::s3 {
namespace {

constexpr std::size_t kMaxChunkLineBytes = 4096;
constexpr std::size_t kMaxTrailerFields = 8;

Failure BadFraming(std::string_view cause) {
  return Refuse(Code::kIncompleteBody, fmt::format("The aws-chunked body is malformed: {}", cause));
}

Failure BadChunkSignature() {
  return Refuse(Code::kSignatureDoesNotMatch, "The signature of a chunk does not match");
}

}  // namespace

Status AwsChunkedDecoder::Add(std::string_view bytes, const Sink& sink) {
  while (!bytes.empty()) {
    if (place_ == Place::kData) {
      const std::string_view data = bytes.substr(0, std::min<std::uint64_t>(left_, bytes.size()));
      if (signatures_) digest_.Add(data);
      GROWLER_RETURN_IF_ERROR(sink(data));
      bytes.remove_prefix(data.size());
      left_ -= data.size();
      if (left_ == 0) place_ = Place::kAfterData;
      continue;
    }
    const bool ends_line = bytes.find('\n') != std::string_view::npos;
    line_ += TakeUntil("\n", bytes).substr(0, kMaxChunkLineBytes + 1);
    if (line_.size() > kMaxChunkLineBytes) return BadFraming("a line is too long");
    if (ends_line) GROWLER_RETURN_IF_ERROR(TakeLine());
  }
  return {};
}

Status AwsChunkedDecoder::TakeLine() {
  const std::string line = boost::trim_copy(std::exchange(line_, {}), std::locale::classic());
  std::string_view rest = line;
  if (place_ == Place::kAfterData) {
    place_ = Place::kSize;
    return line.empty() ? EndChunk() : BadFraming("a chunk is longer than it says");
  }
  if (place_ == Place::kTrailer) {
    if (line.empty()) return {};
    if (line.find(':') == std::string::npos || trailer_.size() == kMaxTrailerFields)
      return Refuse(Code::kMalformedTrailerError);
    const std::string name = ToLowerAscii(TakeUntil(":", rest));
    trailer_[name] = boost::trim_copy(std::string(rest), std::locale::classic());
    return {};
  }
  const auto size = ParseNumber<std::uint64_t>(TakeUntil(";", rest), 16);
  if (!size) return BadFraming("a chunk does not start with its size");
  TakeUntil("chunk-signature=", rest);
  signature_ = rest;
  left_ = *size;
  place_ = left_ > 0 ? Place::kData : Place::kTrailer;
  return left_ > 0 ? Status() : EndChunk();
}

Status AwsChunkedDecoder::EndChunk() {
  if (!signatures_ || signatures_->IsNextChunk(signature_, std::exchange(digest_, {}).Finish()))
    return {};
  return BadChunkSignature();
}

Result<std::map<std::string, std::string>> AwsChunkedDecoder::Finish() {
  if (!line_.empty()) GROWLER_RETURN_IF_ERROR(TakeLine());
  if (place_ != Place::kTrailer) return BadFraming("it ends before its last chunk");
  const auto signature = trailer_.extract("x-amz-trailer-signature");
  if (signatures_ && !trailer_.empty()) {
    for (const auto& [name, value] : trailer_) digest_.Add(fmt::format("{}:{}\n", name, value));
    if (!signature || !signatures_->IsTrailer(signature.mapped(), digest_.Finish()))
      return BadChunkSignature();
  }
  return std::move(trailer_);
}

}  // namespace growler::s3
