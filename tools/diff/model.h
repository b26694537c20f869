// A naive DynamoDB: a map of items for each table, and indexes that are worked out when asked for.
#pragma once

#include <algorithm>
#include <chrono>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "tools/diff/evaluation.h"

namespace growler::diff {

inline Item Only(const Item& item, const std::vector<KeyAttribute>& keys) {
  Item part;
  for (const KeyAttribute& key : keys) {
    if (const Value* value = item.Find(key.name)) part.Set(key.name, *value);
  }
  return part;
}

inline bool Fits(const Value* value, const KeyAttribute& key) {
  return value != nullptr && value->type() == key.type && SizeOf(*value) != Value(0);
}

struct Table : NewTable {
  std::map<std::string, Item> items;                        // By IdOf.
  std::map<std::string, std::vector<StreamRecord>> stream;  // Order is promised for each item only.

  [[nodiscard]] Item KeyOf(const Item& item) const { return Only(item, primary.Keys()); }
  [[nodiscard]] std::string IdOf(const Item& item) const { return ToString(KeyOf(item)); }

  [[nodiscard]] std::optional<Item> Find(const Item& key) const {
    const auto found = items.find(IdOf(key));
    return found == items.end() ? std::nullopt : std::optional(found->second);
  }

  [[nodiscard]] const Index& IndexNamed(const std::optional<std::string>& name) const {
    return name ? *std::ranges::find(indexes, *name, &Index::name) : primary;
  }

  // The attributes that the index holds. None means all.
  [[nodiscard]] std::vector<Path> HeldBy(const Index& index) const {
    std::vector<Path> paths;
    if (index.projection.type == ProjectionType::kAll) return paths;
    for (const KeyAttribute& key : primary.Keys()) paths.push_back({key.name});
    for (const KeyAttribute& key : index.Keys()) paths.push_back({key.name});
    for (const std::string& name : index.projection.non_key_attributes) paths.push_back({name});
    return paths;
  }

  // What the index holds, by IdOf.
  [[nodiscard]] std::map<std::string, Item> EntriesOf(const Index& index) const {
    std::map<std::string, Item> entries;
    for (const auto& entry : items) {
      const auto fits = [&](const KeyAttribute& key) {
        return Fits(entry.second.Find(key.name), key);
      };
      if (std::ranges::all_of(index.Keys(), fits))
        entries[entry.first] = Projected(entry.second, HeldBy(index));
    }
    return entries;
  }

  // An index may be younger than a value that does not fit it. Such a value may stay.
  [[nodiscard]] bool IndexesAccept(const Item& item, const Item& kept) const {
    for (const Index& index : indexes) {
      for (const KeyAttribute& key : index.Keys()) {
        const Value* value = item.Find(key.name);
        const Value* old = kept.Find(key.name);
        if (value != nullptr && !Fits(value, key) && (old == nullptr || *old != *value))
          return false;
      }
    }
    return true;
  }

  void Store(const Item& key, const std::optional<Item>& after, bool expired = false) {
    const std::optional<Item> before = Find(key);
    if (before == after) return;
    StreamRecord record{.event_name = EventName::kModify, .change = {.keys = KeyOf(key)}};
    if (!before) record.event_name = EventName::kInsert;
    if (!after) record.event_name = EventName::kRemove;
    const bool both = view == StreamViewType::kNewAndOldImages;
    if (both || view == StreamViewType::kOldImage) record.change.old_image = before;
    if (both || view == StreamViewType::kNewImage) record.change.new_image = after;
    if (expired) record.identity = {"Service", "dynamodb.amazonaws.com"};
    stream[IdOf(key)].push_back(record);
    items.erase(IdOf(key));
    if (after) items[IdOf(key)] = *after;
  }
};

class Model {
 public:
  explicit Model(Time start) : now_(start) {}

  [[nodiscard]] const std::map<std::string, Table>& tables() const { return tables_; }
  [[nodiscard]] std::int64_t EpochSeconds() const {
    return std::chrono::duration_cast<std::chrono::seconds>(now_.time_since_epoch()).count();
  }

  Result<Response> Apply(const Write& write) {
    const Result<std::optional<Item>> after = Attempt(write);
    if (!after) return Failure(after.error());
    Table& table = tables_.at(write.table);
    const std::optional<Item> returned = Returned(write, table.Find(write.item), *after);
    table.Store(write.item, *after);
    if (write.kind == Write::Kind::kPut) return Response(PutItemResponse{returned});
    if (write.kind == Write::Kind::kUpdate) return Response(UpdateItemResponse{returned});
    return Response(DeleteItemResponse{returned});
  }

  Result<Response> Apply(const Writes& writes) {
    std::set<std::string> ids;
    std::vector<Result<std::optional<Item>>> attempts;
    Error cancellation{ErrorCode::kTransactionCanceled};
    for (const Write& write : writes.parts) {
      if (!ids.insert(write.table + tables_.at(write.table).IdOf(write.item)).second)
        return Invalid();
      const auto& attempt = attempts.emplace_back(Attempt(write));
      CancellationReason& reason = cancellation.reasons.emplace_back();
      if (attempt) continue;
      const bool invalid = attempt.error().code == ErrorCode::kValidation;
      reason = {invalid ? "ValidationError" : "ConditionalCheckFailed", "", attempt.error().item};
    }
    if (!std::ranges::all_of(attempts, [](const auto& attempt) { return attempt.has_value(); }))
      return writes.transaction ? Failure(cancellation) : Invalid();
    for (std::size_t i = 0; i < attempts.size(); ++i)
      tables_.at(writes.parts[i].table).Store(writes.parts[i].item, *attempts[i]);
    return writes.transaction ? Response(TransactWriteItemsResponse{}) : BatchWriteItemResponse{};
  }

  Result<Response> Apply(const Get& get) const { return Response(Fetch(get)); }

  Result<Response> Apply(const Gets& gets) const {
    std::set<std::string> ids;
    TransactGetItemsResponse transaction;
    BatchGetItemResponse batch;
    for (const Get& get : gets.parts) {
      if (!ids.insert(get.table + ToString(get.key)).second) return Invalid();
      std::vector<Item>& found = batch.responses[get.table];
      if (const auto& item = transaction.responses.emplace_back(Fetch(get)).item)
        found.push_back(*item);
    }
    return gets.transaction ? Response(transaction) : batch;
  }

  void Apply(const NewTable& table) { tables_[table.table] = {table}; }
  void Apply(const NewIndex& addition) {
    tables_.at(addition.table).indexes.push_back(addition.index);
  }
  void Apply(const DropIndex& drop) {
    std::erase_if(tables_.at(drop.table).indexes,
                  [&drop](const Index& index) { return index.name == drop.index; });
  }

  void Apply(const Wait& wait) {
    now_ += wait.time;
    // AWS takes a time more than five years ago for a mistake.
    const Value oldest = EpochSeconds() - 5 * 365 * 24 * 3600;
    const Condition expired{"BETWEEN",
                            {Stored({kExpiry}), Literal(oldest), Literal(EpochSeconds())}};
    for (auto& [name, table] : tables_) {
      for (Index& index : table.indexes) index.readable = true;
      for (const auto& [id, item] : table.EntriesOf(table.primary)) {
        if (Holds(expired, item)) table.Store(item, std::nullopt, /*expired=*/true);
      }
    }
  }

  // The page that starts at `entries[first]`. DynamoDB leaves the order of partitions and of ties
  // open, so the caller gives the entries that the read meets, in order.
  [[nodiscard]] Page PageOf(const Read& read, const std::vector<Item>& entries,
                            std::size_t first) const {
    const Table& table = tables_.at(read.table);
    Page page;
    for (std::size_t i = first; i < entries.size() && !page.last_evaluated_key; ++i) {
      if (++page.scanned_count == read.limit) {
        page.last_evaluated_key = table.KeyOf(entries[i]);
        for (const auto& [name, value] : Only(entries[i], table.IndexNamed(read.index).Keys()))
          page.last_evaluated_key->Set(name, value);
      }
      if (read.filter && !Holds(*read.filter, entries[i])) continue;
      ++page.count;
      if (read.select == Select::kCount) continue;
      const bool from_table = read.select == Select::kAllAttributes || !read.projection.empty();
      page.items.push_back(
          Projected(from_table ? *table.Find(entries[i]) : entries[i], read.projection));
    }
    return page;
  }

 private:
  static Failure Invalid() { return Failure(Error{ErrorCode::kValidation}); }

  [[nodiscard]] GetItemResponse Fetch(const Get& get) const {
    const std::optional<Item> item = tables_.at(get.table).Find(get.key);
    return {item ? std::optional(Projected(*item, get.projection)) : std::nullopt};
  }

  // What the write would leave under its key.
  Result<std::optional<Item>> Attempt(const Write& write) const {
    using enum Write::Kind;
    const Table& table = tables_.at(write.table);
    if (write.kind == kPut && !table.IndexesAccept(write.item, {})) return Invalid();
    std::optional<Item> before = table.Find(write.item);
    if (write.condition && !Holds(*write.condition, before.value_or(Item()))) {
      const bool tell = write.on_failure == ReturnOnFailure::kAllOld;
      return Failure(Error{ErrorCode::kConditionalCheckFailed, "", tell ? before : std::nullopt});
    }
    if (write.kind == kCheck) return before;
    if (write.kind == kDelete) return std::optional<Item>();
    if (write.kind == kPut) return std::optional(write.item);
    std::optional<Item> after = Updated(before.value_or(write.item), write.actions);
    if (!after || !table.IndexesAccept(*after, before.value_or(Item()))) return Invalid();
    return after;
  }

  static std::optional<Item> Returned(const Write& write, const std::optional<Item>& before,
                                      const std::optional<Item>& after) {
    using enum ReturnValues;
    const auto& item = write.returns == kAllOld || write.returns == kUpdatedOld ? before : after;
    if (write.returns == kNone || !item) return std::nullopt;
    if (write.returns == kAllOld || write.returns == kAllNew) return item;
    std::vector<Path> targets;
    targets.reserve(write.actions.size());
    for (const Action& action : write.actions) targets.push_back(action.target);
    const MaybeValue parts = PartsOf(*item, targets);
    return parts ? std::optional(*parts->As<Item>()) : std::nullopt;
  }

  std::map<std::string, Table> tables_;
  Time now_;
};

}  // namespace growler::diff
