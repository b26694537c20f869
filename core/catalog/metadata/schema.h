#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "core/codec/json.h"
#include "growler/table_metadata.h"

namespace growler::catalog {

// What lies behind a Schema.
struct SchemaDocument {
  Json json;

  static const Json& Of(const Schema& schema) { return schema.document_->json; }
  static Schema Wrap(Json checked);
};

struct ColumnFacts {
  std::int64_t id = 0;  // After any renumbering.
  std::string path;
  std::string type;  // A primitive's name without its parameters. Empty if it is nested.
  bool in_collection = false;
};

// By the ids that the columns came with.
using Columns = std::map<std::int64_t, ColumnFacts>;

struct CheckedSchema {
  Json json;  // With types spelled as Iceberg does.
  Columns columns;
  std::int64_t last_column_id = 0;
  std::string needs_version_3;  // The first thing found that older formats lack, if any.
  // Fails for a type such as decimal(0,0), which Java parses but no data file can hold.
  Status writable;
};

enum class ColumnIds : std::uint8_t {
  kKept,   // It must have them, and "required" flags, as a stored schema does.
  kFresh,  // They are given out again from 1.
};

Result<CheckedSchema> CheckSchema(Json schema, ColumnIds ids);

// Gives a checked schema the id of its equal in `schemas`, or else adds it under a new one.
struct Placement {
  std::int64_t id = 0;
  bool added = false;
};
Placement PlaceSchema(Json schema, Json& schemas);

}  // namespace growler::catalog
