#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/hashes.h"
#include "growler/result.h"

namespace growler::s3 {

// Checks the signatures in an aws-chunked body, in their order.
class ChunkSignatures {
 public:
  virtual ~ChunkSignatures() = default;

  // Each is given the SHA-256 of what was signed.
  virtual bool IsNextChunk(std::string_view signature, std::string_view digest) = 0;
  virtual bool IsTrailer(std::string_view signature, std::string_view digest) = 0;
};

// Takes the framing off a body with the content encoding aws-chunked, however that is cut up.
class AwsChunkedDecoder {
 public:
  using Sink = std::function<Status(std::string_view bytes)>;

  // Without `signatures`, none is looked at.
  explicit AwsChunkedDecoder(std::unique_ptr<ChunkSignatures> signatures = nullptr)
      : signatures_(std::move(signatures)) {}

  Status Add(std::string_view bytes, const Sink& sink);
  // Gives the trailer's fields, by their names in lower case.
  Result<std::map<std::string, std::string>> Finish();

 private:
  enum class Place : std::uint8_t { kSize, kData, kAfterData, kTrailer };

  Status TakeLine();
  Status EndChunk();

  std::unique_ptr<ChunkSignatures> signatures_;
  Place place_ = Place::kSize;
  std::string line_;
  std::uint64_t left_ = 0;  // Of the chunk's data.
  std::string signature_;
  Sha256 digest_;
  std::map<std::string, std::string> trailer_;
};

}  // namespace growler::s3
