#include "core/codec/zlib_stream.h"

#include <algorithm>

#include <zlib.h>

#include "core/base/check.h"
#include "core/base/units.h"

namespace growler {

namespace {

template <int (*End)(z_stream*)>
void FreeStream(z_stream* stream) {
  const std::unique_ptr<z_stream> owner(stream);
  End(stream);
}

}  // namespace

ZlibStream::ZlibStream(Mode mode)
    : stream_(new z_stream{},
              mode == Mode::kGzip ? FreeStream<deflateEnd> : FreeStream<inflateEnd>),
      compresses_(mode == Mode::kGzip) {
  constexpr int kDefaultMemoryLevel = 8;
  // This is how zlib is told which framing to use.
  const int window_bits = mode == Mode::kInflate ? -MAX_WBITS : MAX_WBITS + 16;
  const int status = compresses_
                         ? deflateInit2(stream_.get(), Z_DEFAULT_COMPRESSION, Z_DEFLATED,
                                        window_bits, kDefaultMemoryLevel, Z_DEFAULT_STRATEGY)
                         : inflateInit2(stream_.get(), window_bits);
  GROWLER_CHECK(status == Z_OK);
}

Result<std::string> ZlibStream::Step(std::string_view& input, bool is_last) {
  z_stream& stream = *stream_;
  if (ended_) GROWLER_CHECK((compresses_ ? deflateReset : inflateReset)(&stream) == Z_OK);
  std::string output(16 * kKiB, '\0');
  const std::size_t offered = std::min(input.size(), 1024 * kMiB);  // zlib counts in 32 bits.
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): zlib only reads it.
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(input.data()));
  stream.avail_in = static_cast<uInt>(offered);
  stream.next_out = reinterpret_cast<Bytef*>(output.data());
  stream.avail_out = static_cast<uInt>(output.size());
  const int flush = is_last && offered == input.size() ? Z_FINISH : Z_NO_FLUSH;
  const int status = compresses_ ? deflate(&stream, flush) : inflate(&stream, Z_NO_FLUSH);
  input.remove_prefix(offered - stream.avail_in);
  output.resize(output.size() - stream.avail_out);
  ended_ = status == Z_STREAM_END;
  if (status == Z_OK || ended_) return output;
  if (status == Z_BUF_ERROR) return BadArgument("The gzip data is cut off");
  return BadArgument("The gzip data is damaged: {}",
                     stream.msg != nullptr ? stream.msg : zError(status));
}

}  // namespace growler
