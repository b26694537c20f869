#include "core/engine/page_read.h"

#include <algorithm>

#include "core/engine/changes.h"
#include "core/engine/key_rules.h"
#include "core/expression/condition.h"
#include "core/expression/document.h"
#include "core/model/check.h"
#include "core/model/enum_words.h"
#include "core/model/item_rules.h"
#include "core/model/limits.h"

namespace growler::engine {
namespace {

bool ReadsUnprojected(const Keyspace& keyspace,
                      const std::optional<expression::Expression>& expression) {
  return expression && std::ranges::any_of(expression->paths, [&](const expression::Path& path) {
           return !keyspace.table->Projects(*keyspace.index, path.front().name);
         });
}

// A local index fetches from its table what it does not hold.
bool NeedsTable(const PageRead& read) {
  const Index* index = read.keyspace.index;
  if (index == nullptr || index->global || index->projection == ProjectionType::kAll) return false;
  return read.select == Select::kAllAttributes ||
         ReadsUnprojected(read.keyspace, read.projection) ||
         ReadsUnprojected(read.keyspace, read.filter);
}

class PageFiller {
 public:
  PageFiller(const PageRead& read, const View& view)
      : read_(read), view_(view), fetch_(NeedsTable(read)) {
    if (read.projection) projector_.emplace(read.projection->paths);
  }

  // Returns whether there is room for more. Limits count what is read, before the filter.
  Result<bool> Add(Item item) {
    if (fetch_) {
      const std::string key = Keyspace{read_.keyspace.table}.StoredKey(item);
      GROWLER_ASSIGN_OR_RETURN(std::optional<Item> whole, view_.Load(key));
      if (!whole)
        return Fail(ErrorCode::kCorruption, "A local index lists an item that is not stored");
      item = std::move(*whole);
    }
    bytes_ += SizeOf(item);
    const bool full = ++page_.scanned_count == read_.limit || bytes_ >= kMaxPageBytes;
    if (full) page_.last_evaluated_key = read_.keyspace.KeyOf(item);
    if (!read_.filter || Holds(*read_.filter, item)) {
      ++page_.count;
      if (read_.select != Select::kCount) page_.items.push_back(Selected(std::move(item)));
    }
    return !full;
  }

  Page Finish() { return std::move(page_); }

 private:
  [[nodiscard]] Item Selected(Item item) const {
    if (projector_) return projector_->Project(item);
    if (!fetch_ || read_.select == Select::kAllAttributes) return item;
    return ProjectForIndex(*read_.keyspace.table, *read_.keyspace.index, item);
  }

  const PageRead& read_;
  const View& view_;
  bool fetch_;
  std::optional<expression::Projector> projector_;
  std::size_t bytes_ = 0;
  Page page_;
};

}  // namespace

Status PageRead::CheckSelect(bool has_index) const {
  if (projection && select.is_set() && select != Select::kSpecificAttributes) {
    return Invalid("Cannot specify the ProjectionExpression when choosing to get {}",
                   select == Select::kCount ? "only the Count" : Spell(select));
  }
  if (!projection && select == Select::kSpecificAttributes) {
    return Invalid(
        "Must specify the AttributesToGet or ProjectionExpression when choosing to get "
        "SPECIFIC_ATTRIBUTES");
  }
  if (!has_index && select == Select::kAllProjectedAttributes) {
    return Invalid("ALL_PROJECTED_ATTRIBUTES can be used only when Querying using an IndexName");
  }
  return {};
}

Status PageRead::Open(const Table& table, const std::optional<std::string>& index,
                      bool consistent_read) {
  keyspace = {&table, index ? table.FindIndex(*index) : nullptr};
  if (!index) return {};
  if (keyspace.index == nullptr) {
    return Invalid("The table does not have the specified index: {}", *index);
  }
  if (!keyspace.index->global) return {};
  if (consistent_read)
    return Invalid("Consistent reads are not supported on global secondary indexes");
  if (select == Select::kAllAttributes && keyspace.index->projection != ProjectionType::kAll) {
    return InvalidParameter(
        "Select type ALL_ATTRIBUTES is not supported for global secondary index {} because its "
        "projection type is not ALL",
        *index);
  }
  return {};
}

Result<std::string> PageRead::LocateStart(const Item& key) const {
  Status valid = CheckKeyShape(keyspace, key);
  if (valid) valid = CheckKeyValues(keyspace.table->key, key);
  if (valid) valid = CheckKeyValues(keyspace.key(), key);
  if (!valid) return Invalid("The provided starting key is invalid: {}", valid.error().message);
  return keyspace.StoredKey(key);
}

Result<Page> PageRead::Fill(KeyRange range, const std::optional<std::string>& start,
                            Direction direction, const View& view) const {
  if (start && direction == Direction::kForward) range.begin = *start + '\0';
  if (start && direction == Direction::kBackward) range.end = *start;
  PageFiller filler(*this, view);
  GROWLER_RETURN_IF_ERROR(ScanItems(view.storage, range, direction,
                                    [&filler](Item item) { return filler.Add(std::move(item)); }));
  return filler.Finish();
}

}  // namespace growler::engine
