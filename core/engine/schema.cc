#include "core/engine/schema.h"

#include <algorithm>

namespace growler::engine {

bool KeySchema::Has(std::string_view name) const {
  return std::ranges::count(attributes, name, &KeyAttribute::name) > 0;
}

const Index* Table::FindIndex(std::string_view index_name) const {
  const auto found = std::ranges::find(indexes, index_name, &Index::name);
  return found == indexes.end() ? nullptr : &*found;
}

bool Table::Projects(const Index& index, std::string_view attribute) const {
  return index.projection == ProjectionType::kAll || key.Has(attribute) ||
         index.key.Has(attribute) || std::ranges::count(index.non_key_attributes, attribute) > 0;
}

std::vector<KeyAttribute> Table::KeyAttributes() const {
  std::vector<KeyAttribute> all = key.attributes;
  for (const Index& index : indexes) {
    all.insert(all.end(), index.key.attributes.begin(), index.key.attributes.end());
  }
  std::ranges::sort(all, {}, &KeyAttribute::name);
  all.erase(std::ranges::unique(all, {}, &KeyAttribute::name).begin(), all.end());
  return all;
}

}  // namespace growler::engine
