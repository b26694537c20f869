// Iceberg's table metadata and schemas. Both are immutable, cheap to copy and safe to share
// between threads. Text that is not valid gives kInvalidArgument.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "growler/result.h"

namespace growler {

// Growler's own, and no part of the interface.
namespace catalog {
struct SchemaDocument;
struct TableDocument;
}  // namespace catalog

using Properties = std::map<std::string, std::string, std::less<>>;

// No key may be in both. Removing an absent key is not an error.
struct PropertyChanges {
  Properties set;
  std::vector<std::string> remove;
};

struct Column {
  std::string name;
  // A primitive such as "long" or "decimal(9,2)", or Iceberg's JSON for a struct, list or map.
  std::string type;
  bool required = false;

  bool operator==(const Column&) const = default;
};

class Schema {
 public:
  static Result<Schema> Of(const std::vector<Column>& columns);
  // Reads Iceberg's JSON form. Field ids may be left out, since creating a table assigns them.
  static Result<Schema> Parse(std::string_view json);

  [[nodiscard]] std::vector<Column> columns() const;
  [[nodiscard]] std::string ToJson() const;

 private:
  friend struct catalog::SchemaDocument;

  explicit Schema(std::shared_ptr<const catalog::SchemaDocument> document);

  std::shared_ptr<const catalog::SchemaDocument> document_;
};

// One metadata file, of format version 1, 2 or 3. Fields that Growler does not know are kept.
// To change anything but properties, edit the text of ToJson and Parse it.
class TableMetadata {
 public:
  static Result<TableMetadata> Parse(std::string_view json);

  [[nodiscard]] int format_version() const;
  // Empty only in version 1, which may lack it.
  [[nodiscard]] std::string uuid() const;
  [[nodiscard]] std::string location() const;
  [[nodiscard]] Properties properties() const;
  // The current schema.
  [[nodiscard]] Schema schema() const;
  [[nodiscard]] std::string ToJson() const;

  // Refuses the keys that Iceberg reserves, such as "format-version" and "uuid".
  [[nodiscard]] Result<TableMetadata> WithProperties(const PropertyChanges& changes) const;

 private:
  friend struct catalog::TableDocument;

  explicit TableMetadata(std::shared_ptr<const catalog::TableDocument> document);

  std::shared_ptr<const catalog::TableDocument> document_;
};

}  // namespace growler
