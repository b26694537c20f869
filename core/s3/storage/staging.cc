#include "core/s3/storage/staging.h"

#include <utility>
#include <vector>

#include "core/base/check.h"

namespace growler::s3 {

Status Staging::Add(Body& body, std::uint64_t number, std::string chunk) {
  WriteBatch batch;
  if (!body) {
    const auto give_up = [shared = shared_](const std::string* id) {
      const std::unique_ptr<const std::string> owned(id);
      const std::lock_guard lock(shared->mutex);
      shared->in_use.erase(*id);
      shared->may_have_leftovers = true;
    };
    const std::lock_guard lock(shared_->mutex);
    const std::uint64_t high = env_.Random();
    body = Body(new std::string(fmt::format("{:016x}{:016x}", high, env_.Random())), give_up);
    shared_->in_use.insert(*body);
    batch.Put(layout_.StagedBody(*body), "");
  }
  GROWLER_RETURN_IF_ERROR(CheckInUse(body));
  batch.Put(layout_.Chunk(*body, number), std::move(chunk));
  return storage_.Write(std::move(batch));
}

Status Staging::Claim(const Body& body, WriteBatch& batch) const {
  batch.Delete(layout_.StagedBody(*body));
  return CheckInUse(body);
}

Status Staging::CheckInUse(const Body& body) const {
  const std::lock_guard lock(shared_->mutex);
  if (shared_->in_use.contains(*body)) return {};
  return Fail(ErrorCode::kInternalServerError, "The database was reset during the upload");
}

// One that is out of use can no longer be claimed, so its mark is read only then.
Status Staging::Sweep() {
  if (const std::lock_guard lock(shared_->mutex);
      !std::exchange(shared_->may_have_leftovers, false))
    return {};
  const auto sweep = [this]() -> Status {
    std::vector<std::string> bodies;
    GROWLER_RETURN_IF_ERROR(
        storage_.Scan(KeyRange::WithPrefix(layout_.Prefix(RecordKind::kStagedBody)),
                      Direction::kForward, [&](std::string_view key, std::string_view /*mark*/) {
                        const std::lock_guard lock(shared_->mutex);
                        if (!shared_->in_use.contains(Layout::NameIn(key)))
                          bodies.emplace_back(Layout::NameIn(key));
                        return true;
                      }));
    for (const std::string& body : bodies) {
      GROWLER_ASSIGN_OR_RETURN(const auto mark, storage_.Get(layout_.StagedBody(body)));
      if (!mark) continue;
      WriteBatch batch;
      batch.DeleteRange(KeyRange::WithPrefix(layout_.Chunks(body)));
      batch.Delete(layout_.StagedBody(body));
      GROWLER_RETURN_IF_ERROR(storage_.Write(std::move(batch)));
    }
    return {};
  };
  Status status = sweep();
  const std::lock_guard lock(shared_->mutex);
  shared_->may_have_leftovers |= !status;
  return status;
}

}  // namespace growler::s3
