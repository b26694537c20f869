// Small tables and batches, and their rows as text.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "core/lake/rows/values.h"
#include "core/lake/sources/source.h"
#include "growler/table_metadata.h"
#include "tests/support/results.h"

namespace growler::lake {

inline constexpr ErrorCode kRefused = ErrorCode::kInvalidArgument;

// Keyed by its one column, "id".
inline Layout LayoutById(TypeKind kind, Settings settings = {}) {
  settings.key = {"id"};
  Layout layout{settings, {{1, "id", {kind}}}, 1};
  EXPECT_OK(layout.Resolve());
  return layout;
}

// As "id:long name:string".
inline std::string ColumnsIn(const Batch& batch) {
  std::vector<std::string> columns;
  columns.reserve(batch.layout.fields.size());
  for (const Field& field : batch.layout.fields) {
    columns.push_back(field.name + ':' + NameOfType(field.type));
  }
  return fmt::to_string(fmt::join(columns, " "));
}

// As "1|null|text".
inline std::string RowIn(const Batch& batch, std::size_t number) {
  std::string_view row = batch.rows[number];
  std::vector<std::string> cells;
  for (const Field& field : batch.layout.fields) {
    const Cell cell = TakeCell(row);
    cells.push_back(cell ? TextOfCell(*cell, field.type) : "null");
  }
  return fmt::to_string(fmt::join(cells, "|"));
}

// `members` are those of the JSON that tell its history.
inline TableMetadata MetadataWith(std::string_view members = R"("last-sequence-number": 0)") {
  return Must(TableMetadata::Parse(std::string(R"({
    "format-version": 2, "table-uuid": "9c12d441-03fe-4693-9a96-a0705ddf69c1",
    "location": "s3://lake/t", "last-updated-ms": 0, "last-column-id": 1,
    "current-schema-id": 0, "schemas": [{"type": "struct", "schema-id": 0,
      "fields": [{"id": 1, "name": "id", "required": true, "type": "long"}]}],
    "default-spec-id": 0, "partition-specs": [{"spec-id": 0, "fields": []}],
    "last-partition-id": 999,
    "default-sort-order-id": 0, "sort-orders": [{"order-id": 0, "fields": []}],)")
                                       .append(members) +
                                   '}'));
}

}  // namespace growler::lake
