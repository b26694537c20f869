#include "core/s3/integrity_check.h"

#include <functional>
#include <map>
#include <set>
#include <string>

#include "core/base/hashes.h"
#include "core/base/text.h"
#include "core/s3/storage/content.h"
#include "core/s3/storage/records.h"

namespace growler::s3 {
namespace {

class ObjectCheck {
 public:
  ObjectCheck(const StorageReader& storage, std::uint32_t database_id,
              engine::IntegrityCheck& integrity)
      : storage_(storage), layout_(database_id), integrity_(integrity) {}

  Status Run() {
    GROWLER_RETURN_IF_ERROR(ForEach<stored::Bucket>(RecordKind::kBucket, [&](auto name, auto&) {
      ++integrity_.buckets;
      buckets_.emplace(name);
      return Status();
    }));
    GROWLER_RETURN_IF_ERROR(ForEach<stored::Object>(
        RecordKind::kObject, [&](auto name, auto& object) { return CheckObject(name, object); }));
    GROWLER_RETURN_IF_ERROR(ForEach<stored::Upload>(RecordKind::kUpload, [&](auto name, auto&) {
      std::string_view id = name;
      const std::string_view place = TakeUntil(std::string_view("\0", 1), id);
      uploads_.insert(fmt::format("{}/{}", BucketOf(place), id));
      return Status();
    }));
    GROWLER_RETURN_IF_ERROR(ForEach<stored::Extent>(RecordKind::kPart, [&](auto name, auto& part) {
      const std::string upload(name.substr(0, name.find('/', name.find('/') + 1)));
      if (!uploads_.contains(upload)) AddProblem(upload, "is no upload, yet has a part");
      return CheckExtent(upload, part);
    }));
    return FindOwnerlessChunks();
  }

 private:
  template <typename Record, typename Visit>
  Status ForEach(RecordKind kind, const Visit& visit) {
    return engine::ForEachRecord(
        storage_, KeyRange::WithPrefix(layout_.Prefix(kind)), [&](auto key, auto bytes) -> Status {
          if (Record record; ParseRecord(bytes, record)) return visit(Layout::NameIn(key), record);
          AddProblem(Layout::NameIn(key), "has a record that cannot be read");
          return {};
        });
  }

  void AddProblem(std::string_view name, std::string_view problem) {
    integrity_.AddProblem(fmt::format("s3://{} {}", EscapeControls(name), problem));
  }

  std::string_view BucketOf(std::string_view name) {
    const std::string_view bucket = name.substr(0, name.find('/'));
    if (!buckets_.contains(bucket)) AddProblem(name, "is in no bucket");
    return bucket;
  }

  Status CheckObject(std::string_view name, const stored::Object& object) {
    ++integrity_.objects;
    BucketOf(name);
    std::uint64_t size = 0;
    Md5 of_parts;
    for (const stored::Extent& extent : object.extents()) {
      GROWLER_RETURN_IF_ERROR(CheckExtent(name, extent));
      size += extent.size();
      of_parts.Add(extent.md5());
    }
    const bool is_whole = object.upload_id().empty() && object.extents_size() == 1;
    const std::string etag =
        is_whole ? HexOf(object.extents(0).md5())
                 : fmt::format("{}-{}", HexOf(of_parts.Finish()), object.extents_size());
    if (size != object.size() || etag != object.etag())
      AddProblem(name, "has a size or an ETag that is not that of its parts");
    return {};
  }

  Status CheckExtent(std::string_view name, const stored::Extent& extent) {
    if (!sizes_.emplace(extent.body(), extent.size()).second)
      AddProblem(name, "shares its bytes with another object");
    ContentReader reader(storage_, layout_, {{{extent.body(), 0, extent.size()}}, extent.size()});
    Md5 md5;
    for (std::uint64_t read = 0; read < extent.size();) {
      const Result<std::string> bytes = reader.Next();
      if (!bytes && bytes.error().code != ErrorCode::kCorruption) return Failure(bytes.error());
      if (!bytes) {
        AddProblem(name, fmt::format("cannot be read: {}", bytes.error().message));
        return {};
      }
      md5.Add(*bytes);
      read += bytes->size();
    }
    if (md5.Finish() != extent.md5()) AddProblem(name, "has other bytes than were put");
    return {};
  }

  Status FindOwnerlessChunks() {
    for (KeyRange rest = KeyRange::WithPrefix(layout_.Prefix(RecordKind::kChunk));;) {
      GROWLER_ASSIGN_OR_RETURN(const std::string key, engine::FirstKeyIn(storage_, rest));
      if (key.empty()) return {};
      const std::string body(Layout::NameIn(key).substr(0, kBodyIdBytes));
      GROWLER_ASSIGN_OR_RETURN(const auto mark, storage_.Get(layout_.StagedBody(body)));
      const auto size = sizes_.find(body);
      const std::string end =
          size == sizes_.end()
              ? ""
              : layout_.Chunk(body, (size->second + kChunkBytes - 1) / kChunkBytes);
      if (mark && end.empty()) {
        integrity_.AddUnfinished("an upload to S3 was cut short, and will be undone");
      } else if (mark) {
        integrity_.AddProblem("an object's bytes are marked for deletion at " +
                              engine::KeyInHex(key));
      } else if (key >= end) {
        integrity_.AddProblem("nothing owns the record at " + engine::KeyInHex(key));
      }
      rest.begin = !mark && key < end ? end : KeyRange::WithPrefix(layout_.Chunks(body)).end;
    }
  }

  const StorageReader& storage_;
  Layout layout_;
  engine::IntegrityCheck& integrity_;
  std::set<std::string, std::less<>> buckets_;
  std::set<std::string> uploads_;               // Each as BUCKET/ID.
  std::map<std::string, std::uint64_t> sizes_;  // By body.
};

}  // namespace

Status CheckObjects(const StorageReader& storage, std::uint32_t database_id,
                    engine::IntegrityCheck& integrity) {
  return ObjectCheck(storage, database_id, integrity).Run();
}

}  // namespace growler::s3
