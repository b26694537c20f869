#include "sim/services/s3/file_call.h"

#include <array>
#include <utility>

#include "core/base/check.h"
#include "sim/report/call_text.h"

namespace growler::sim {

std::unique_ptr<PendingCall> FileCall::Clone() const { return std::make_unique<FileCall>(*this); }

std::vector<CallLine> FileCall::Describe(CallText& text, Phase phase) const {
  return {{fmt::format("{}{}", PrefixOf(phase), DescribeRequest(text).front().request),
           std::string(reply_ ? "" : NameOf(reply_.error().code))}};
}

std::vector<CallLine> FileCall::DescribeRequest(CallText& text) const {
  return {{fmt::format("{} {}", Outline(), text.ShowFile(url_))}};
}

std::string FileCall::Outline() const {
  static constexpr std::array kNames{"read file", "write file", "list files in", "delete file"};
  return kNames.at(static_cast<std::size_t>(kind_));
}

std::optional<ErrorCode> FileCall::error() const {
  return !reply_ && reply_.error().code == ErrorCode::kIo ? std::optional(ErrorCode::kIo)
                                                          : std::nullopt;
}

FileCall::Progress FileCall::Serve(ActorId /*sender*/, ReplyFaults* faults) {
  reply_ = Apply();
  if (changed_file_) files_->loop.NoteFileChanged();
  if (faults == nullptr) return {};
  std::vector<Anomaly> possible;
  if (kind_ == Kind::kList && reply_ && reply_->size() > 1) possible.push_back(Anomaly::kShortPage);
  if (faults->Inject(std::move(possible), changed_file_) != Anomaly::kShortPage) return {};
  reply_->resize(1 + files_->loop.injector().Detail(reply_->size() - 1));
  return {State::kInFlight};
}

FileCall::Progress FileCall::Finish(ActorId /*sender*/) {
  std::vector<std::string> urls = Apply().value();
  for (std::string& url : urls) {
    if (url > reply_->back()) reply_->push_back(std::move(url));
  }
  return {};
}

void FileCall::Fail(Failing failing) {
  const char* cause = failing == Failing::kNoReply     ? "no reply"
                      : failing == Failing::kThrottled ? "SlowDown"
                                                       : "InternalError";
  reply_ = growler::Fail(ErrorCode::kIo, "Cannot {} {}: {}", Outline(), url_, cause);
}

FileCall::Reply FileCall::Apply() {
  Files& files = files_->files;
  FootprintRecorder& footprints = files_->loop.footprints();
  if (kind_ == Kind::kList) {
    if (Footprint* footprint = footprints.current())
      footprint->ranges.push_back(KeyRange::WithPrefix(FileName(url_)));
    return files.List(url_);
  }
  if (footprints.current() != nullptr)
    kind_ == Kind::kRead ? footprints.NoteRead(FileName(url_))
                         : footprints.NoteWrite(FileName(url_));
  if (kind_ == Kind::kRead) {
    std::vector<std::string> contents(1);
    GROWLER_ASSIGN_OR_RETURN(contents.front(), files.Read(url_));
    return contents;
  }
  if (kind_ == Kind::kCreate && resent_ && files.Read(url_) == contents_) return {};
  if (kind_ == Kind::kDelete && files_->on_delete) files_->on_delete(url_);
  GROWLER_RETURN_IF_ERROR(kind_ == Kind::kCreate ? files.Create(url_, contents_)
                                                 : files.Delete(url_));
  changed_file_ = true;
  return {};
}

}  // namespace growler::sim
