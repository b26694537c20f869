#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "growler/files.h"
#include "sim/runtime/step_loop.h"
#include "sim/services/transport.h"

namespace growler::sim {

// The files of a run, which stand for an object store.
struct SimulatedFiles {
  Files& files;
  StepLoop& loop;
  std::function<void(std::string_view url)> on_delete;  // Before the file goes. May be unset.
};

// One attempt at a call of Files. Any fault gives kIo, as the Files of S3 does. The log takes only
// those for errors, and no change of a file for a write.
class FileCall final : public ServiceCall {
 public:
  enum class Kind : std::uint8_t { kRead, kCreate, kList, kDelete };
  // A file's contents, or the URLs of a listing.
  using Reply = Result<std::vector<std::string>>;

  // `contents` is for kCreate. If that is resent, it takes a file with those contents for its own.
  FileCall(SimulatedFiles& files, Kind kind, std::string_view url, std::string_view contents,
           bool resent)
      : files_(&files), kind_(kind), url_(url), contents_(contents), resent_(resent) {}

  Reply& reply() { return reply_; }
  [[nodiscard]] bool changed_file() const { return changed_file_; }

  [[nodiscard]] std::unique_ptr<PendingCall> Clone() const override;
  std::vector<CallLine> Describe(CallText& text, Phase phase) const override;
  std::vector<CallLine> DescribeRequest(CallText& text) const override;
  [[nodiscard]] std::string Outline() const override;
  [[nodiscard]] std::optional<ErrorCode> error() const override;

 private:
  [[nodiscard]] bool only_reads() const override {
    return kind_ == Kind::kRead || kind_ == Kind::kList;
  }
  Progress Serve(ActorId sender, ReplyFaults* faults) override;
  // Takes the second page of a listing.
  Progress Finish(ActorId sender) override;
  void Fail(Failing failing) override;
  Reply Apply();

  SimulatedFiles* files_;
  Kind kind_;
  std::string url_;
  std::string contents_;
  bool resent_;
  Reply reply_;
  bool changed_file_ = false;
};

}  // namespace growler::sim
