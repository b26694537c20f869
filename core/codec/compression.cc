#include "core/codec/compression.h"

#include <array>
#include <memory>
#include <optional>

#include <snappy.h>
#include <zlib.h>
#include <zstd.h>

#include "core/base/check.h"
#include "core/codec/json.h"
#include "core/codec/zlib_stream.h"

namespace growler {
namespace {

// Checks first, since the byte past the limit would double the buffer.
bool AppendWithinLimit(std::string_view bytes, std::string& output) {
  if (output.size() + bytes.size() > kMaxDocumentBytes) return false;
  output += bytes;
  return true;
}

// Empty if it fails or gives too much. A gzip file may be several, one after the other.
std::optional<std::string> ThroughZlib(ZlibStream::Mode mode, std::string_view input) {
  ZlibStream stream(mode);
  std::string output;
  do {
    const Result<std::string> piece = stream.Step(input, /*is_last=*/true);
    if (!piece || !AppendWithinLimit(*piece, output)) return std::nullopt;
  } while (!stream.ended() || (mode == ZlibStream::Mode::kGunzip && HasGzipMark(input)));
  return output;
}

// Java writes its frames as a stream, without their size.
std::optional<std::string> Unzstd(std::string_view bytes) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                     ZSTD_freeDCtx);
  ZSTD_inBuffer input{bytes.data(), bytes.size(), 0};
  std::string output;
  std::array<char, 16384> chunk{};
  while (context) {
    ZSTD_outBuffer filled{chunk.data(), chunk.size(), 0};
    const std::size_t wanted = ZSTD_decompressStream(context.get(), &filled, &input);
    if (ZSTD_isError(wanted) != 0) break;
    if (!AppendWithinLimit({chunk.data(), filled.pos}, output)) break;
    if (input.pos == input.size && wanted == 0) return output;
    if (input.pos == input.size && filled.pos < filled.size) break;
  }
  return std::nullopt;
}

// Avro appends the checksum of the plain bytes.
std::optional<std::string> Unsnappy(std::string_view bytes) {
  constexpr std::size_t kChecksumBytes = 4;
  if (bytes.size() < kChecksumBytes) return std::nullopt;
  const std::size_t size = bytes.size() - kChecksumBytes;
  const std::string_view block = bytes.substr(0, size);
  std::size_t plain_size = 0;
  std::string output;
  if (!snappy::GetUncompressedLength(block.data(), block.size(), &plain_size) ||
      plain_size > kMaxDocumentBytes || !snappy::Uncompress(block.data(), block.size(), &output)) {
    return std::nullopt;
  }
  uLong checksum = 0;
  for (const char byte : bytes.substr(size)) checksum = checksum << 8 | static_cast<Bytef>(byte);
  const auto* plain = reinterpret_cast<const Bytef*>(output.data());
  if (checksum != crc32_z(0, plain, output.size())) return std::nullopt;
  return output;
}

Result<std::string> Whole(std::optional<std::string> plain, std::string_view codec) {
  if (plain) return std::move(*plain);
  return BadArgument("It is not whole {} data of at most {} bytes", codec, kMaxDocumentBytes);
}

}  // namespace

bool HasGzipMark(std::string_view bytes) { return bytes.starts_with("\x1f\x8b"); }

Result<std::string> Gzip(std::string_view text) {
  std::optional<std::string> bytes = ThroughZlib(ZlibStream::Mode::kGzip, text);
  if (bytes) return std::move(*bytes);
  return BadArgument("The metadata does not compress to {} bytes", kMaxDocumentBytes);
}

Result<std::string> Gunzip(std::string_view bytes) {
  return Whole(ThroughZlib(ZlibStream::Mode::kGunzip, bytes), "gzip");
}

Result<std::string> DecompressAvroBlock(std::string_view codec, std::string_view bytes) {
  if (codec == "null") return std::string(bytes);
  if (codec == "deflate") return Whole(ThroughZlib(ZlibStream::Mode::kInflate, bytes), codec);
  if (codec == "zstandard") return Whole(Unzstd(bytes), codec);
  if (codec == "snappy") return Whole(Unsnappy(bytes), codec);
  return BadArgument("Its codec is {:?}, not null, deflate, snappy or zstandard", codec);
}

}  // namespace growler
