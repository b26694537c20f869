#pragma once

#include <algorithm>
#include <vector>

#include "core/lake/rows/row_format.h"

namespace growler::sim {

// Stands in for Parquet, so that the simulator needs no Arrow. A file is one row: the columns' ids,
// and then each row as a cell.
class PlainFormat final : public lake::RowFormat {
 public:
  Result<std::string> Encode(std::span<const lake::Field> fields,
                             std::span<const std::string_view> rows, Packing /*packing*/) override {
    std::string ids;
    for (const lake::Field& field : fields) lake::AppendCell(ids, lake::BytesOf(field.id));
    std::string file;
    lake::AppendCell(file, ids);
    for (const std::string_view row : rows) lake::AppendCell(file, row);
    return file;
  }

  Result<lake::Rows> Decode(std::string_view file, std::span<const lake::Field> fields,
                            std::span<const std::uint32_t> positions) override {
    const std::string_view all_ids = lake::TakeCell(file).value_or("");
    lake::Rows rows;
    std::string packed;
    for (std::uint32_t position = 0; !file.empty(); ++position) {
      std::string_view row = lake::TakeCell(file).value();
      if (!positions.empty() && !std::ranges::binary_search(positions, position)) continue;
      std::vector<lake::Cell> cells(fields.size());
      for (std::string_view ids = all_ids; !ids.empty();) {
        const auto id = lake::NumberIn<std::int32_t>(lake::TakeCell(ids).value());
        const lake::Cell cell = lake::TakeCell(row);
        const auto field = std::ranges::find(fields, id, &lake::Field::id);
        if (field != fields.end()) cells[static_cast<std::size_t>(field - fields.begin())] = cell;
      }
      lake::PackRow(cells, packed);
      rows.Add(packed);
    }
    return rows;
  }
};

}  // namespace growler::sim
