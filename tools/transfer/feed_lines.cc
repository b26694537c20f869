#include "tools/transfer/feed_lines.h"

#include <utility>

#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/codec/saved_text.h"
#include "store/os/interrupt.h"
#include "tools/transfer/file.h"
#include "tools/transfer/job.h"

namespace growler::transfer {
namespace {

constexpr std::size_t kMaxFeedLine = 32 * kMiB;
constexpr int kFeedWaitMillis = 50;
// It passes through the sources that are stacked on this one, which can go on afterwards.
constexpr ErrorCode kNothingYet = ErrorCode::kNoReply;

class FeedBytes final : public ByteSource {
 public:
  FeedBytes(File file, bool follow) : file_(std::move(file)) {
    struct stat status{};
    waits_at_end_ = follow && fstat(descriptor(), &status) == 0 && S_ISREG(status.st_mode);
  }

  // Until then it waits for bytes, which TextOf needs.
  void StopWaiting() { patient_ = false; }

  Result<std::string> Next() override {
    Result<std::string> piece = Try();
    while (patient_ && !piece && piece.error().code == kNothingYet && FailIfInterrupted())
      piece = Try();
    return piece;
  }

 private:
  [[nodiscard]] int descriptor() const { return fileno(file_.get()); }

  Result<std::string> Try() {
    // It says so at once the first time, or else a steady trickle would never be committed.
    pollfd wanted{descriptor(), POLLIN};
    if (poll(&wanted, 1, std::exchange(dry_, true) ? kFeedWaitMillis : 0) <= 0)
      return FailWith(kNothingYet, "");
    std::string piece(64 * kKiB, '\0');
    const ssize_t size = TEMP_FAILURE_RETRY(read(descriptor(), piece.data(), piece.size()));
    if (size < 0) return Cannot("read", "it", errno, ErrorCode::kInvalidArgument);
    if (size == 0 && waits_at_end_) {
      struct stat status{};
      if (fstat(descriptor(), &status) == 0 && status.st_size < lseek(descriptor(), 0, SEEK_CUR))
        return Fail(ErrorCode::kIo, "The file was cut short while it was followed");
      poll(nullptr, 0, kFeedWaitMillis);
      return FailWith(kNothingYet, "");
    }
    dry_ = false;
    piece.resize(static_cast<std::size_t>(size));
    return piece;
  }

  File file_;
  bool waits_at_end_ = false;
  bool patient_ = true;
  bool dry_ = false;
};

class FeedLines final : public lake::Lines {
 public:
  explicit FeedLines(std::unique_ptr<FeedBytes> bytes) : bytes_(std::move(bytes)) {}

  Result<State> Next(std::string_view& line) override {
    while (!ended_ && FailIfInterrupted()) {
      const std::size_t end = buffer_.find('\n', searched_);
      if (std::min(end, buffer_.size()) - begin_ > kMaxFeedLine) {
        return Fail(ErrorCode::kInvalidArgument, "It is longer than {} MB", kMaxFeedLine / kMiB);
      }
      if (end != std::string::npos) {
        line = std::string_view(buffer_).substr(begin_, end - begin_);
        begin_ = searched_ = end + 1;
        return State::kLine;
      }
      buffer_.erase(0, std::exchange(begin_, 0));
      searched_ = buffer_.size();
      const Result<std::string> piece = NextPiece();
      if (!piece && piece.error().code == kNothingYet) return State::kIdle;
      if (!piece) return Failure(piece.error());
      buffer_ += *piece;
      ended_ = piece->empty();
      if (!ended_ || buffer_.empty()) continue;
      line = buffer_;
      return State::kLine;
    }
    return State::kEnd;
  }

 private:
  Result<std::string> NextPiece() {
    if (FeedBytes* bytes = bytes_.get()) {
      GROWLER_ASSIGN_OR_RETURN(text_, DecodeTextStream(std::move(bytes_)));
      bytes->StopWaiting();
    }
    return text_->Next();
  }

  std::unique_ptr<FeedBytes> bytes_;  // Until the first read.
  std::unique_ptr<ByteSource> text_;
  std::string buffer_;
  std::size_t begin_ = 0;
  std::size_t searched_ = 0;
  bool ended_ = false;
};

}  // namespace

Result<std::unique_ptr<lake::Lines>> OpenFeed(const std::string& path, bool follow) {
  File file(path == kStandardStream ? stdin : std::fopen(path.c_str(), "rbe"));
  if (!file) return Cannot("open", path, errno, ErrorCode::kInvalidArgument);
  return std::make_unique<FeedLines>(std::make_unique<FeedBytes>(std::move(file), follow));
}

}  // namespace growler::transfer
