#include "tools/transfer/byte_source.h"

#include <cerrno>
#include <cstdint>
#include <utility>

#include <iconv.h>
#include <zlib.h>

#include "core/base/check.h"
#include "core/model/limits.h"

namespace growler::transfer {
namespace {

// Lets the first bytes be seen without taking them.
class Lookahead final : public ByteSource {
 public:
  explicit Lookahead(std::unique_ptr<ByteSource> inner) : inner_(std::move(inner)) {}

  Result<std::string> FirstTwo() {
    while (held_.size() < 2) {
      GROWLER_ASSIGN_OR_RETURN(const std::string piece, inner_->Next());
      if (piece.empty()) break;
      held_ += piece;
    }
    return held_.substr(0, 2);
  }

  Result<std::string> Next() override {
    if (held_.empty()) return inner_->Next();
    return std::exchange(held_, {});
  }

 private:
  std::unique_ptr<ByteSource> inner_;
  std::string held_;
};

// Not gzread, which passes over whatever follows the compressed data, such as appended lines.
class Gunzip final : public ByteSource {
 public:
  explicit Gunzip(std::unique_ptr<ByteSource> inner) : inner_(std::move(inner)) {
    constexpr int kGzipOnly = 16;
    GROWLER_CHECK(inflateInit2(&stream_, MAX_WBITS + kGzipOnly) == Z_OK);
  }
  Gunzip(const Gunzip&) = delete;
  Gunzip& operator=(const Gunzip&) = delete;
  ~Gunzip() override { inflateEnd(&stream_); }

  Result<std::string> Next() override {
    std::string output(64 * kKiB, '\0');
    stream_.next_out = reinterpret_cast<Bytef*>(output.data());
    stream_.avail_out = output.size();
    for (std::size_t taken = 0; stream_.avail_out == output.size();) {
      if (stream_.avail_in == 0) {
        if (taken > kMaxBarrenBytes) {
          return Fail(ErrorCode::kInvalidArgument, "The gzip data gives no text for {} MB",
                      kMaxBarrenBytes / kMiB);
        }
        GROWLER_ASSIGN_OR_RETURN(input_, inner_->Next());
        taken += input_.size();
        stream_.next_in = reinterpret_cast<Bytef*>(input_.data());
        stream_.avail_in = input_.size();
      }
      if (state_ == Z_STREAM_END) {  // Joined files are one gzip file.
        if (stream_.avail_in == 0) break;
        inflateReset(&stream_);
      }
      state_ = inflate(&stream_, Z_NO_FLUSH);
      if (state_ == Z_OK || state_ == Z_STREAM_END) continue;
      if (state_ == Z_BUF_ERROR)
        return Fail(ErrorCode::kInvalidArgument, "The gzip data is cut off");
      return Fail(ErrorCode::kInvalidArgument, "The gzip data is damaged: {}",
                  stream_.msg != nullptr ? stream_.msg : zError(state_));
    }
    output.resize(output.size() - stream_.avail_out);
    return output;
  }

 private:
  // Empty members, empty blocks or a header could go on for ever.
  static constexpr std::size_t kMaxBarrenBytes = kMiB;

  std::unique_ptr<ByteSource> inner_;
  z_stream stream_{};
  int state_ = Z_OK;
  std::string input_;
};

class FromUtf16 final : public ByteSource {
 public:
  FromUtf16(std::unique_ptr<ByteSource> inner, iconv_t converter)
      : inner_(std::move(inner)), converter_(converter, iconv_close) {}

  // The text before a fault comes first, so that the reader is on the right line by then.
  Result<std::string> Next() override {
    std::string output;
    while (output.empty()) {
      if (broken_) return Fail(ErrorCode::kInvalidArgument, "The text is not valid UTF-16");
      GROWLER_ASSIGN_OR_RETURN(const std::string piece, inner_->Next());
      if (piece.empty() && input_.empty()) break;
      input_ += piece;
      output.resize(2 * input_.size());
      char* from = input_.data();
      char* to = output.data();
      std::size_t unread = input_.size();
      std::size_t room = output.size();
      const bool stopped = iconv(converter_.get(), &from, &unread, &to, &room) == SIZE_MAX;
      broken_ = stopped && (errno != EINVAL || piece.empty());
      input_.erase(0, input_.size() - unread);
      output.resize(output.size() - room);
    }
    return output;
  }

 private:
  std::unique_ptr<ByteSource> inner_;
  std::unique_ptr<void, int (*)(iconv_t)> converter_;
  std::string input_;  // A character that the last piece left unfinished.
  bool broken_ = false;
};

}  // namespace

Result<std::unique_ptr<ByteSource>> TextOf(std::unique_ptr<ByteSource> file) {
  auto source = std::make_unique<Lookahead>(std::move(file));
  GROWLER_ASSIGN_OR_RETURN(std::string start, source->FirstTwo());
  if (start == "\x1f\x8b") {
    source = std::make_unique<Lookahead>(std::make_unique<Gunzip>(std::move(source)));
    GROWLER_ASSIGN_OR_RETURN(start, source->FirstTwo());
  }
  if (start != "\xff\xfe" && start != "\xfe\xff") return source;
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    return Fail(ErrorCode::kIo, "The text is in UTF-16, which this system cannot convert");
  }
  return std::make_unique<FromUtf16>(std::move(source), converter);
}

}  // namespace growler::transfer
