#include "sim/services/s3/object_rows.h"

#include <optional>
#include <string>
#include <utility>

#include "core/base/text.h"
#include "core/s3/storage/content.h"
#include "core/s3/storage/records.h"
#include "sim/report/call_text.h"
#include "sim/services/s3/s3_text.h"

namespace growler::sim {
namespace {

std::string NoteBucket(std::string_view bucket, DetailedLog& details) {
  std::string table = fmt::format("{}{}", kBucketScheme, bucket);
  details.key_attributes[table] = {kObjectKey};
  return table;
}

std::optional<std::string> TextOf(const s3::stored::Object& object, const StorageReader& storage,
                                  const s3::Layout& layout) {
  if (object.size() > kMaxTextBytes) return std::nullopt;
  HttpResponse whole{.source = std::make_shared<s3::ContentReader>(
                         storage, layout, s3::Content::Of(object, 0, object.size()))};
  whole.ReadSource().value();
  return IsText(whole.body) ? std::optional(std::move(whole.body)) : std::nullopt;
}

// `object` is null for one that is gone.
DetailedLog::Row RowOf(std::string_view stored_key, const s3::stored::Object* object,
                       const StorageReader& storage, const s3::Layout& layout,
                       DetailedLog& details) {
  std::string_view key = s3::Layout::NameIn(stored_key);
  DetailedLog::Row row{.table = NoteBucket(TakeUntil("/", key), details),
                       .deleted = object == nullptr};
  row.item.Set(kObjectKey, std::string(key));
  if (object == nullptr) return row;
  if (std::optional<std::string> text = TextOf(*object, storage, layout)) {
    row.item.Set("body", std::move(*text));
  } else {
    row.item.Set("body",
                 fmt::format("{} bytes, hash {}", object->size(), InShortWords(object->etag())));
  }
  for (const s3::stored::Pair& header : object->metadata().headers()) {
    if (header.name() != "Content-Type" || header.value() != "binary/octet-stream")
      row.item.Set(header.name(), header.value());
  }
  for (const s3::stored::Pair& tag : object->metadata().tags())
    row.item.Set("tag " + tag.name(), tag.value());
  return row;
}

}  // namespace

void AddObjects(const StorageReader& storage, const s3::Layout& layout, DetailedLog& details) {
  const auto all_of = [&layout](s3::RecordKind kind) {
    return KeyRange::WithPrefix(layout.Prefix(kind));
  };
  s3::ScanRecords<s3::stored::Bucket>(storage, all_of(s3::RecordKind::kBucket),
                                      [&](auto key, auto&) {
                                        NoteBucket(s3::Layout::NameIn(key), details);
                                        return true;
                                      })
      .value();
  s3::ScanRecords<s3::stored::Object>(
      storage, all_of(s3::RecordKind::kObject),
      [&](auto key, auto& object) {
        details.before.push_back(RowOf(key, &object, storage, layout, details));
        return true;
      })
      .value();
}

void LogObjectChange(const StorageReader& storage, const s3::Layout& layout, std::string_view key,
                     StepLoop& loop) {
  loop.NoteRowChanged();
  std::optional<DetailedLog>& details = loop.log().details;
  if (!details || s3::Layout::KindOf(key) != s3::RecordKind::kObject) return;
  const auto object = s3::LoadRecord<s3::stored::Object>(storage, key).value();
  details->steps.back().changes.push_back(
      RowOf(key, object ? &*object : nullptr, storage, layout, *details));
}

}  // namespace growler::sim
