#include "core/lake/table/data_file.h"

#include <algorithm>
#include <vector>

#include "core/base/check.h"
#include "core/lake/table/index_file.h"

namespace growler::lake {
namespace {

std::string KeyIndexOf(const Layout& layout, std::span<const std::string_view> rows) {
  Rows keys;
  std::string key;
  std::vector<IndexFile::Entry> entries(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    PrefetchAfter(rows, i);
    KeyOfRow(rows[i], layout, key);
    keys.Add(key);
    GROWLER_CHECK(i == 0 || keys[i - 1] <= keys[i]);
    entries[i].number = FingerprintOf(rows[i]);
  }
  for (std::size_t i = 0; i < rows.size(); ++i) entries[i].key = keys[i];
  return IndexFile::Encode(entries);
}

std::string ColumnIndexOf(std::size_t column, const ColumnType& type,
                          std::span<const std::string_view> rows) {
  Rows values;
  std::string value;
  std::vector<IndexFile::Entry> entries;
  for (std::uint32_t position = 0; position < rows.size(); ++position) {
    const Cell cell = CellAt(rows[position], column);
    if (!cell) continue;
    value.clear();
    AppendOrderedCell(value, *cell, type);
    values.Add(value);
    entries.push_back({{}, position});
  }
  for (std::size_t i = 0; i < entries.size(); ++i) entries[i].key = values[i];
  std::ranges::stable_sort(entries, {}, &IndexFile::Entry::key);
  return IndexFile::Encode(entries);
}

}  // namespace

Result<DataFile> EncodeDataFile(RowFormat& format, const Layout& layout,
                                std::span<const std::string_view> rows,
                                RowFormat::Packing packing) {
  constexpr std::size_t kLongestBound = 128;
  GROWLER_CHECK(!rows.empty());
  DataFile file{.record = {.rows = std::ssize(rows)}};
  GROWLER_ASSIGN_OR_RETURN(file.bytes, format.Encode(layout.fields, rows, packing));
  file.record.size = std::ssize(file.bytes);
  for (const std::string_view row : rows) file.record.plain_size += std::ssize(row);
  for (const std::string& name : layout.settings.indexes) {
    if (const std::optional<std::size_t> column = layout.Find(name)) {
      const Field& field = layout.fields[*column];
      file.indexes[field.id] = ColumnIndexOf(*column, field.type, rows);
    }
  }
  if (layout.key.empty()) return file;
  file.key_index = KeyIndexOf(layout, rows);
  const std::size_t first = layout.key.front();
  const std::string_view lower = CellAt(rows.front(), first).value();
  const std::string_view upper = CellAt(rows.back(), first).value();
  if (std::max(lower.size(), upper.size()) <= kLongestBound) {
    file.record.lower = BoundOf(lower, layout.fields[first].type);
    file.record.upper = BoundOf(upper, layout.fields[first].type);
  }
  return file;
}

}  // namespace growler::lake
