#include "core/codec/compression.h"

#define ZLIB_CONST
#include <array>
#include <memory>
#include <optional>

#include <snappy.h>
#include <zlib.h>
#include <zstd.h>

#include "core/base/check.h"
#include "core/codec/json.h"

namespace growler {
namespace {

// How zlib is told which framing to use.
constexpr int kGzipWindowBits = MAX_WBITS + 16;
constexpr int kBareWindowBits = -MAX_WBITS;
constexpr int kDefaultMemoryLevel = 8;

// Checks first, since the byte past the limit would double the buffer.
bool AppendWithinLimit(std::string_view bytes, std::string& output) {
  if (output.size() + bytes.size() > kMaxDocumentBytes) return false;
  output += bytes;
  return true;
}

// Feeds `input` to `step` until its stream ends. Empty if that fails or gives too much.
std::optional<std::string> Pump(z_stream& stream, std::string_view input,
                                int (*step)(z_stream*, int)) {
  stream.next_in = reinterpret_cast<const Bytef*>(input.data());
  stream.avail_in = static_cast<uInt>(input.size());
  std::string output;
  std::array<char, 16384> chunk{};
  while (true) {
    stream.next_out = reinterpret_cast<Bytef*>(chunk.data());
    stream.avail_out = chunk.size();
    const int status = step(&stream, Z_FINISH);
    if (!AppendWithinLimit({chunk.data(), chunk.size() - stream.avail_out}, output)) break;
    if (status == Z_STREAM_END) return output;
    if (stream.avail_out != 0 || (status != Z_OK && status != Z_BUF_ERROR)) break;
  }
  return std::nullopt;
}

// A gzip file may be several, one after the other.
int InflateMembers(z_stream* stream, int flush) {
  int status = inflate(stream, flush);
  while (status == Z_STREAM_END &&
         HasGzipMark({reinterpret_cast<const char*>(stream->next_in), stream->avail_in})) {
    inflateReset(stream);
    status = inflate(stream, flush);
  }
  return status;
}

std::optional<std::string> Inflate(std::string_view bytes, int window_bits) {
  if (bytes.size() > kMaxDocumentBytes) return std::nullopt;
  z_stream stream{};
  GROWLER_CHECK(inflateInit2(&stream, window_bits) == Z_OK);
  std::optional<std::string> text =
      Pump(stream, bytes, window_bits == kGzipWindowBits ? InflateMembers : inflate);
  inflateEnd(&stream);
  return text;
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
  z_stream stream{};
  GROWLER_CHECK(deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, kGzipWindowBits,
                             kDefaultMemoryLevel, Z_DEFAULT_STRATEGY) == Z_OK);
  std::optional<std::string> bytes = Pump(stream, text, deflate);
  deflateEnd(&stream);
  if (bytes) return std::move(*bytes);
  return BadArgument("The metadata does not compress to {} bytes", kMaxDocumentBytes);
}

Result<std::string> Gunzip(std::string_view bytes) {
  return Whole(Inflate(bytes, kGzipWindowBits), "gzip");
}

Result<std::string> DecompressAvroBlock(std::string_view codec, std::string_view bytes) {
  if (codec == "null") return std::string(bytes);
  if (codec == "deflate") return Whole(Inflate(bytes, kBareWindowBits), codec);
  if (codec == "zstandard") return Whole(Unzstd(bytes), codec);
  if (codec == "snappy") return Whole(Unsnappy(bytes), codec);
  return BadArgument("Its codec is {:?}, not null, deflate, snappy or zstandard", codec);
}

}  // namespace growler
