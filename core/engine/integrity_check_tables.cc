#include <algorithm>
#include <map>

#include "core/base/check.h"
#include "core/engine/integrity_check.h"
#include "core/engine/storage/changes.h"
#include "core/engine/storage/collection_sizes.h"
#include "core/engine/storage/key_layout.h"
#include "core/engine/storage/key_rules.h"
#include "core/engine/storage/records.h"
#include "core/model/item_rules.h"

namespace growler::engine {
namespace {

class TableCheck {
 public:
  TableCheck(const StorageReader& storage, const Table& table, IntegrityCheck& integrity)
      : storage_(storage),
        table_(std::make_shared<const Table>(table)),
        items_{table_.get()},
        integrity_(integrity) {}

  Status Run() {
    GROWLER_RETURN_IF_ERROR(
        ForEachRecord(storage_, KeyRange::WithPrefix(items_.Prefix()),
                      [this](auto key, auto record) { return CheckItem(key, record); }));
    GROWLER_RETURN_IF_ERROR(EndCollection());
    for (const Index* index : table_->AllIndexes())
      GROWLER_RETURN_IF_ERROR(FindStrayEntries(*index));
    return FindStraySizes();
  }

 private:
  void Problem(std::string_view text) {
    integrity_.AddProblem(table_->backup ? fmt::format("backup {} of {}: {}", table_->backup->name,
                                                       table_->name, text)
                                         : fmt::format("table {}: {}", table_->name, text));
  }

  static std::string Named(const Index& index) {
    return index.name.empty() ? "the index of expiry times" : "index " + index.name;
  }

  [[nodiscard]] std::vector<Mutation> EntryOf(const std::optional<Item>& item,
                                              const Index& index) const {
    return IndexMutations({.table = table_, .after = item}, index);
  }

  // Empty unless the record is a valid item with the table's key.
  [[nodiscard]] std::optional<Item> Decode(std::string_view record) const {
    Result<Item> item = DecodeItemRecord(record);
    if (!item || !ValidateItem(*item) || !CheckItemShape(*table_, *item)) return std::nullopt;
    return std::move(*item);
  }

  Status CheckItem(std::string_view key, std::string_view record) {
    ++integrity_.items;
    const std::optional<Item> item = Decode(record);
    if (!item || items_.StoredKey(*item) != key) {
      Problem(fmt::format("the item at {} {}", KeyInHex(key),
                          item ? "belongs elsewhere" : "cannot be read"));
      return {};
    }
    for (const Index* index : table_->AllIndexes()) {
      for (const Mutation& entry : EntryOf(item, *index)) {
        GROWLER_ASSIGN_OR_RETURN(const auto stored, storage_.Get(entry.key));
        if (stored) ++matched_[index->id];
        if (stored == entry.value || (!stored && index->backfill)) continue;
        Problem(fmt::format("{} {} the item {}", Named(*index), stored ? "disagrees with" : "lacks",
                            ToString(items_.KeyOf(*item))));
      }
    }
    return AddToCollection(item);
  }

  // Each entry that an item accounts for has been seen, so only a surplus needs a second look.
  Status FindStrayEntries(const Index& index) {
    if (index.backfill) {
      integrity_.AddUnfinished(
          fmt::format("{} of {} is not yet full, and will be filled", Named(index), table_->name));
    }
    const KeyRange entries = KeyRange::WithPrefix(Keyspace{table_.get(), &index}.Prefix());
    GROWLER_ASSIGN_OR_RETURN(const std::uint64_t count, Count(entries));
    integrity_.index_entries += count;
    if (count == matched_[index.id]) return {};
    return ForEachRecord(storage_, entries, [&](auto key, auto record) -> Status {
      std::optional<Item> item = Decode(record);
      if (item) {
        GROWLER_ASSIGN_OR_RETURN(const auto stored, storage_.Get(items_.StoredKey(*item)));
        item = stored ? Decode(*stored) : std::nullopt;
      }
      if (const auto expected = EntryOf(item, index); expected.empty() || expected[0].key != key) {
        Problem(fmt::format("{} has an entry for no item, at {}", Named(index), KeyInHex(key)));
      }
      return {};
    });
  }

  // A table stored before ties were hashed has no sizes either.
  [[nodiscard]] bool CountsCollections() const {
    return std::ranges::any_of(
        table_->indexes, [](const Index& index) { return !index.global && index.hashes_ties; });
  }

  // The items of a collection are neighbours.
  Status AddToCollection(const std::optional<Item>& item) {
    if (!CountsCollections()) return {};
    if (std::string key = CollectionSizes::KeyOf(*table_, *item); key != collection_) {
      GROWLER_RETURN_IF_ERROR(EndCollection());
      collection_ = std::move(key);
    }
    collection_bytes_ += CollectionSizes::BytesOf(*table_, item);
    return {};
  }

  Status EndCollection() {
    if (collection_.empty()) return {};
    GROWLER_ASSIGN_OR_RETURN(const auto stored, storage_.Get(collection_));
    if (stored) ++collections_;
    if (stored != EncodeCountersRecord(collection_bytes_)) {
      Problem(fmt::format("the collection size at {} should be {}", KeyInHex(collection_),
                          collection_bytes_));
    }
    collection_bytes_ = 0;
    return {};
  }

  Status FindStraySizes() {
    if (!CountsCollections()) return {};
    const std::string prefix =
        PrefixOf(table_->database_id, RecordKind::kCollectionSize, table_->id);
    GROWLER_ASSIGN_OR_RETURN(const std::uint64_t count, Count(KeyRange::WithPrefix(prefix)));
    if (count > collections_) Problem("a size is stored for a collection that has no items");
    return {};
  }

  [[nodiscard]] Result<std::uint64_t> Count(const KeyRange& range) const {
    std::uint64_t count = 0;
    GROWLER_RETURN_IF_ERROR(storage_.Scan(
        range, Direction::kForward, [&](auto /*key*/, auto /*value*/) { return ++count > 0; }));
    return count;
  }

  const StorageReader& storage_;
  TableRef table_;
  Keyspace items_;
  IntegrityCheck& integrity_;
  std::map<std::uint64_t, std::uint64_t> matched_;  // By index id: the entries that items led to.
  std::string collection_;
  std::int64_t collection_bytes_ = 0;
  std::uint64_t collections_ = 0;
};

}  // namespace

Status CheckTableRecords(const StorageReader& storage, const Table& table,
                         IntegrityCheck& integrity) {
  return TableCheck(storage, table, integrity).Run();
}

}  // namespace growler::engine
