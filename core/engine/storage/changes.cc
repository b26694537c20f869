#include "core/engine/storage/changes.h"

#include "core/engine/storage/key_layout.h"
#include "core/engine/storage/key_rules.h"
#include "core/engine/storage/records.h"
#include "core/engine/storage/vectors.h"

namespace growler::engine {
namespace {

std::optional<Mutation> EntryFor(const Table& table, const Index& index,
                                 const std::optional<Item>& item) {
  if (!item || !IsIndexed(index, *item)) return std::nullopt;
  if (!index.vectors && index.projection == ProjectionType::kAll) {
    return Mutation{Keyspace{&table, &index}.StoredKey(*item), EncodeItemRecord(*item)};
  }
  const std::optional<Item> entry =
      index.vectors ? VectorEntryFor(table, index, *item) : ProjectForIndex(table, index, *item);
  if (!entry) return std::nullopt;
  return Mutation{Keyspace{&table, &index}.StoredKey(*item), EncodeItemRecord(*entry)};
}

}  // namespace

std::optional<Mutation> ItemMutation(const ItemChange& change) {
  if (change.before == change.after) return std::nullopt;
  if (!change.after) return Mutation{change.key};
  return Mutation{change.key, EncodeItemRecord(*change.after)};
}

std::vector<Mutation> IndexMutations(const ItemChange& change, const Index& index) {
  std::optional<Mutation> before = EntryFor(*change.table, index, change.before);
  std::optional<Mutation> after = EntryFor(*change.table, index, change.after);
  const bool same_key = before && after && before->key == after->key;
  std::vector<Mutation> mutations;
  if (before && !same_key) mutations.push_back({std::move(before->key)});
  if (after && !(same_key && before->value == after->value)) mutations.push_back(std::move(*after));
  return mutations;
}

void AddToBatch(const ItemChange& change, WriteBatch& batch) {
  AddToBatch(Mutation{change.key,
                      change.after ? std::optional(EncodeItemRecord(*change.after)) : std::nullopt},
             batch);
  for (const Index* index : change.table->AllIndexes()) {
    for (Mutation& entry : IndexMutations(change, *index)) AddToBatch(std::move(entry), batch);
  }
}

void AddToBatch(Mutation mutation, WriteBatch& batch) {
  if (mutation.value) {
    batch.Put(std::move(mutation.key), std::move(*mutation.value));
  } else {
    batch.Delete(std::move(mutation.key));
  }
}

Item ProjectForIndex(const Table& table, const Index& index, const Item& item) {
  std::vector<Attribute> attributes;
  for (const Attribute& attribute : item) {
    if (table.Projects(index, attribute.name)) attributes.push_back(attribute);
  }
  return Item(std::move(attributes));
}

}  // namespace growler::engine
