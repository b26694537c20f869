// What a receiver has been sent, as JSON records in the catalog's second DynamoDB table.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "core/catalog/client.h"
#include "core/codec/json.h"

namespace growler::lake {

// The names of a table's records. Each Hudi instant has one too, which begins with a digit.
inline constexpr const char* kCheckpointRecord = "checkpoint";
inline constexpr const char* kIcebergRecord = "iceberg";
inline constexpr const char* kPropertiesRecord = "properties";
inline constexpr std::string_view kProblemRecord = "problem ";  // And then a file's name.

class Received {
 public:
  using Records = std::map<std::string, Json>;

  explicit Received(const catalog::CatalogContext& context) : context_(context), client_(context) {}

  // The description of each table, by its id.
  Result<Records> Tables() { return All(kTables); }
  // Null if there is none.
  Result<Json> Table(const std::string& id) { return Get(kTables, id); }
  Status PutTable(const std::string& id, const Json& table) { return Put(kTables, id, table); }

  Result<Records> RecordsOf(const std::string& id) { return All(kTablePrefix + id); }
  Result<Json> Record(const std::string& id, const std::string& name) {
    return Get(kTablePrefix + id, name);
  }
  // Replaces it, all at once.
  Status PutRecord(const std::string& id, const std::string& name, const Json& record) {
    return Put(kTablePrefix + id, name, record);
  }

 private:
  static constexpr const char* kTables = ".lake-tables";
  static constexpr const char* kTablePrefix = ".lake ";

  Result<Records> All(const std::string& partition, const std::string& name = "");
  Result<Json> Get(const std::string& partition, const std::string& name);
  Status Put(const std::string& partition, const std::string& name, const Json& record);

  const catalog::CatalogContext& context_;
  catalog::Client client_;
};

}  // namespace growler::lake
