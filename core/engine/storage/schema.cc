#include "core/engine/storage/schema.h"

#include <algorithm>

namespace growler::engine {

bool KeySchema::Has(std::string_view name) const {
  return std::ranges::count(attributes, name, &KeyAttribute::name) > 0;
}

std::vector<KeyElement> ElementsOf(const KeySchema& key) {
  std::vector<KeyElement> elements;
  elements.reserve(key.attributes.size());
  for (const KeyAttribute& attribute : key.attributes) {
    elements.push_back(
        {attribute.name, elements.size() < key.partition_size ? KeyType::kHash : KeyType::kRange});
  }
  return elements;
}

const Index* Table::FindIndex(std::string_view index_name) const {
  const auto found = std::ranges::find(indexes, index_name, &Index::name);
  return found == indexes.end() ? nullptr : &*found;
}

const Index* Table::FindVectorIndex(std::string_view index_name) const {
  const auto found = std::ranges::find(vector_indexes, index_name, &Index::name);
  return found == vector_indexes.end() ? nullptr : &*found;
}

std::vector<const Index*> Table::AllIndexes() const {
  std::vector<const Index*> all;
  all.reserve(indexes.size() + vector_indexes.size());
  for (const Index& index : indexes) all.push_back(&index);
  for (const Index& index : vector_indexes) all.push_back(&index);
  if (expiry) all.push_back(&*expiry);
  return all;
}

std::vector<const ChangeLog*> Table::OpenLogs() const {
  std::vector<const ChangeLog*> logs;
  if (stream && is_streaming()) logs.push_back(&*stream);
  if (recovery) logs.push_back(&*recovery);
  return logs;
}

bool Table::Projects(const Index& index, std::string_view attribute) const {
  if (index.vectors &&
      (attribute == index.vectors->attribute ||
       std::ranges::count(index.vectors->search_schema, attribute, &KeyAttribute::name) > 0)) {
    return true;
  }
  return index.projection == ProjectionType::kAll || key.Has(attribute) ||
         index.key.Has(attribute) || std::ranges::count(index.non_key_attributes, attribute) > 0;
}

std::vector<KeyAttribute> Table::KeyAttributes() const {
  std::vector<KeyAttribute> all = key.attributes;
  for (const Index& index : indexes) {
    all.insert(all.end(), index.key.attributes.begin(), index.key.attributes.end());
  }
  for (const Index& index : vector_indexes) {
    if (!index.vectors) continue;
    all.insert(all.end(), index.vectors->search_schema.begin(), index.vectors->search_schema.end());
  }
  std::ranges::sort(all, {}, &KeyAttribute::name);
  all.erase(std::ranges::unique(all, {}, &KeyAttribute::name).begin(), all.end());
  return all;
}

}  // namespace growler::engine
