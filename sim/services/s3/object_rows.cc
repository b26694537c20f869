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

// `name` is BUCKET/KEY, or a bucket's alone.
DetailedLog::Row RowFor(std::string_view name, DetailedLog& details) {
  DetailedLog::Row row{.table = NoteBucket(TakeUntil("/", name), details)};
  row.item.Set(kObjectKey, std::string(name));
  return row;
}

void AddTags(const auto& record, Item& item) {
  for (const s3::stored::Pair& tag : record.tags()) item.Set("tag " + tag.name(), tag.value());
}

void AddContents(const s3::stored::Object& object, const StorageReader& storage,
                 const s3::Layout& layout, Item& item) {
  std::optional<std::string> text = TextOf(object, storage, layout);
  item.Set("body",
           text ? std::move(*text)
                : fmt::format("{} bytes, hash {}", object.size(), InShortWords(object.etag())));
  const s3::stored::Metadata& metadata = object.metadata();
  for (const s3::stored::Pair& header : metadata.headers()) {
    if (header.name() != "Content-Type" || header.value() != "binary/octet-stream")
      item.Set(header.name(), header.value());
  }
  if (!metadata.storage_class().empty()) item.Set("storage class", metadata.storage_class());
  AddTags(metadata, item);
}

template <typename Record, typename Visit>
void ForEach(const StorageReader& storage, const std::string& prefix, const Visit& visit) {
  const auto visit_all = [&visit](std::string_view key, const Record& record) {
    visit(s3::Layout::NameIn(key), record);
    return true;
  };
  s3::ScanRecords<Record>(storage, KeyRange::WithPrefix(prefix), visit_all).value();
}

}  // namespace

void AddObjects(const StorageReader& storage, const s3::Layout& layout, DetailedLog& details) {
  using enum s3::RecordKind;
  ForEach<s3::stored::Bucket>(storage, layout.Prefix(kBucket), [&](auto name, auto& bucket) {
    DetailedLog::Row row = RowFor(name, details);
    AddTags(bucket, row.item);
    if (bucket.tags_size() > 0) details.before.push_back(std::move(row));
  });
  ForEach<s3::stored::Object>(storage, layout.Prefix(kObject), [&](auto name, auto& object) {
    AddContents(object, storage, layout, details.before.emplace_back(RowFor(name, details)).item);
  });
  ForEach<s3::stored::Upload>(storage, layout.Prefix(kUpload), [&](auto name, auto& /*upload*/) {
    DetailedLog::Row& row =
        details.before.emplace_back(RowFor(name.substr(0, name.find('\0')), details));
    row.item.Set("upload", "unfinished");
    row.unfinished = true;
  });
}

void LogObjectChange(const StorageReader& storage, const s3::Layout& layout, std::string_view key,
                     StepLoop& loop) {
  loop.NoteRowChanged();
  std::optional<DetailedLog>& details = loop.log().details;
  if (!details || s3::Layout::KindOf(key) != s3::RecordKind::kObject) return;
  const auto object = s3::LoadRecord<s3::stored::Object>(storage, key).value();
  DetailedLog::Row row = RowFor(s3::Layout::NameIn(key), *details);
  row.deleted = !object;
  if (object) AddContents(*object, storage, layout, row.item);
  details->steps.back().changes.push_back(std::move(row));
}

}  // namespace growler::sim
