// Table definitions, as the engine holds them. A definition never changes once it is shared.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "growler/table_requests.h"
#include "growler/value.h"

namespace growler::engine {

struct KeyAttribute {
  std::string name;
  Type type = Type::kString;
};

struct KeySchema {
  std::vector<KeyAttribute> attributes;  // The partition key's, then the sort key's.
  std::size_t partition_size = 1;

  [[nodiscard]] std::span<const KeyAttribute> partition() const {
    return std::span(attributes).first(partition_size);
  }
  [[nodiscard]] std::span<const KeyAttribute> sort() const {
    return std::span(attributes).subspan(partition_size);
  }
  [[nodiscard]] bool Has(std::string_view name) const;
};

struct Index {
  std::uint64_t id = 0;
  std::string name;
  bool global = true;
  KeySchema key;
  ProjectionType projection = ProjectionType::kAll;
  std::vector<std::string> non_key_attributes;
  Throughput throughput;
};

struct Table {
  std::uint32_t database_id = 0;
  std::uint64_t id = 0;
  std::string name;
  std::string uuid;
  Time created_at;
  KeySchema key;
  std::vector<Index> indexes;
  BillingMode billing_mode = BillingMode::kProvisioned;
  Throughput throughput;
  bool deletion_protection = false;

  [[nodiscard]] const Index* FindIndex(std::string_view index_name) const;
  // Whether the index's entries carry that attribute.
  [[nodiscard]] bool Projects(const Index& index, std::string_view attribute) const;
  // The attributes in the table's key and its indexes' keys, each once, by name.
  [[nodiscard]] std::vector<KeyAttribute> KeyAttributes() const;
};

using TableRef = std::shared_ptr<const Table>;

struct Schema {
  std::uint32_t database_id = 0;
  std::map<std::string, TableRef, std::less<>> tables;
  // Tables and indexes draw from one series, and an id is never used again.
  std::uint64_t next_id = 1;
};

}  // namespace growler::engine
