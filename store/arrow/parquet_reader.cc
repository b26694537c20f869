#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <parquet/column_reader.h>
#include <parquet/file_reader.h>
#include <parquet/metadata.h>

#include "core/lake/rows/rows.h"
#include "store/arrow/guard.h"
#include "store/arrow/parquet.h"

namespace growler::arrow_module {
namespace {

using lake::TypeKind;
using parquet::ParquetException;

// A file that was added to a table as it was has no ids, and goes by names. -1 if it is missing.
int PlaceInFile(const parquet::SchemaDescriptor& schema, const GrowlerColumn& column) {
  for (int i = 0; i < schema.num_columns(); ++i) {
    const parquet::schema::Node& node = *schema.GetColumnRoot(i);
    const bool same = node.field_id() < 0
                          ? node.name() == std::string_view(column.name.data, column.name.size)
                          : node.field_id() == column.id;
    if (!same) continue;
    if (node.is_group() || node.is_repeated()) throw ParquetException(node.name(), " is nested");
    return i;
  }
  return -1;
}

bool CanHold(parquet::Type::type physical, const lake::ColumnType& type) {
  const bool is_number = physical == parquet::Type::INT32 || physical == parquet::Type::INT64;
  const bool is_bytes =
      physical == parquet::Type::BYTE_ARRAY || physical == parquet::Type::FIXED_LEN_BYTE_ARRAY;
  if (type.is_bytes()) return is_bytes;
  if (type.is_floating())
    return physical == parquet::Type::FLOAT || physical == parquet::Type::DOUBLE;
  if (type.kind == TypeKind::kBoolean) return physical == parquet::Type::BOOLEAN;
  return is_number || (is_bytes && type.kind == TypeKind::kDecimal);
}

parquet::LogicalType::TimeUnit::unit UnitOf(const parquet::LogicalType& type) {
  if (type.is_time()) return static_cast<const parquet::TimeLogicalType&>(type).time_unit();
  if (type.is_timestamp())
    return static_cast<const parquet::TimestampLogicalType&>(type).time_unit();
  return parquet::LogicalType::TimeUnit::MICROS;
}

// One column of one row group, as a row would have its cells.
class CellReader {
 public:
  CellReader(parquet::ColumnReader& reader, const GrowlerColumn& column)
      : reader_(reader), column_(column), unit_(UnitOf(*reader.descr()->logical_type())) {}

  std::string Read() && {
    if (!CanHold(reader_.type(), column_.type))
      throw ParquetException(reader_.descr()->name(), " is not of its column's type");
    switch (reader_.type()) {
      case parquet::Type::BOOLEAN:
        return ReadAs<parquet::BooleanType>();
      case parquet::Type::INT32:
        return ReadAs<parquet::Int32Type>();
      case parquet::Type::INT64:
        return ReadAs<parquet::Int64Type>();
      case parquet::Type::FLOAT:
        return ReadAs<parquet::FloatType>();
      case parquet::Type::DOUBLE:
        return ReadAs<parquet::DoubleType>();
      case parquet::Type::FIXED_LEN_BYTE_ARRAY:
        return ReadAs<parquet::FLBAType>();
      default:
        return ReadAs<parquet::ByteArrayType>();
    }
  }

 private:
  template <typename Physical>
  std::string ReadAs() {
    constexpr std::size_t kAtOnce = 1024;
    auto& typed = static_cast<parquet::TypedColumnReader<Physical>&>(reader_);
    std::array<typename Physical::c_type, kAtOnce> values{};
    std::array<std::int16_t, kAtOnce> levels{};
    const std::int16_t present = reader_.descr()->max_definition_level();
    while (typed.HasNext()) {
      std::int64_t value_count = 0;
      const auto count = static_cast<std::size_t>(
          typed.ReadBatch(kAtOnce, levels.data(), nullptr, values.data(), &value_count));
      if (count == 0) throw ParquetException(reader_.descr()->name(), " is cut short");
      std::size_t next = 0;
      for (const std::int16_t level : std::span(levels).first(count)) {
        level == present ? Add(values.at(next++)) : lake::AppendCell(cells_, std::nullopt);
      }
    }
    return std::move(cells_);
  }

  void Add(std::integral auto value) {
    using Unit = parquet::LogicalType::TimeUnit;
    const lake::Int128 wide = value;
    if (column_.type.kind == TypeKind::kDecimal)
      return lake::AppendCell(cells_, lake::BytesOf(wide));
    const lake::Int128 unless_nanos = unit_ == Unit::MILLIS ? wide * 1000 : wide;
    const auto number =
        static_cast<std::int64_t>(unit_ == Unit::NANOS ? wide / 1000 : unless_nanos);
    lake::AppendCell(cells_, lake::BytesOf(number));
  }
  void Add(std::floating_point auto value) {
    lake::AppendCell(cells_, lake::BytesOf(static_cast<double>(value)));
  }
  void Add(parquet::FLBA value) {
    Add(parquet::ByteArray(static_cast<std::uint32_t>(reader_.descr()->type_length()), value.ptr));
  }
  void Add(parquet::ByteArray value) {
    const std::string_view bytes(reinterpret_cast<const char*>(value.ptr), value.len);
    if (column_.type.is_bytes()) return lake::AppendCell(cells_, bytes);
    if (bytes.empty() || bytes.size() > sizeof(lake::Int128))
      throw ParquetException(reader_.descr()->name(), " is no decimal");
    lake::AppendCell(cells_, lake::BytesOf(lake::FromTwosComplement(bytes)));
  }

  parquet::ColumnReader& reader_;
  const GrowlerColumn& column_;
  parquet::LogicalType::TimeUnit::unit unit_;
  std::string cells_;
};

// `wanted` is asked about each row in turn.
void GiveGroup(parquet::RowGroupReader& group, std::span<const GrowlerColumn> columns,
               const auto& wanted, GrowlerSink rows) {
  std::vector<std::string> held(columns.size());
  std::vector<std::string_view> rest;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const int place = PlaceInFile(*group.metadata()->schema(), columns[i]);
    if (place >= 0) held[i] = CellReader(*group.Column(place), columns[i]).Read();
    rest.emplace_back(held[i]);
  }
  std::vector<lake::Cell> cells(columns.size());
  std::string row;
  for (std::int64_t left = group.metadata()->num_rows(); left > 0; --left) {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      cells[i] = lake::TakeCell(rest[i]);
      if (cells[i] || !columns[i].required) continue;
      throw ParquetException(std::string(columns[i].name.data, columns[i].name.size),
                             " has a null");
    }
    if (!wanted()) continue;
    lake::PackRow(cells, row);
    Give(rows, row);
  }
}

}  // namespace

GrowlerOutcome ReadParquet(GrowlerBytes file, const GrowlerColumn* columns,
                           std::size_t column_count, const std::uint32_t* positions,
                           std::size_t position_count, GrowlerSink rows, GrowlerSink sink) {
  return Guarded(sink, [&] {
    parquet::ReaderProperties properties;
    properties.set_page_checksum_verification(true);
    const auto bytes = std::make_shared<arrow::Buffer>(std::string_view(file.data, file.size));
    const auto reader = parquet::ParquetFileReader::Open(
        std::make_shared<arrow::io::BufferReader>(bytes), properties);
    std::span ahead(positions, position_count);
    std::int64_t position = 0;
    const auto wanted = [&] {
      const bool is_next = !ahead.empty() && ahead.front() == position++;
      if (is_next) ahead = ahead.subspan(1);
      return is_next || position_count == 0;
    };
    for (int i = 0; i < reader->metadata()->num_row_groups(); ++i) {
      const auto group = reader->RowGroup(i);
      const std::int64_t end = position + group->metadata()->num_rows();
      if (position_count == 0 || (!ahead.empty() && ahead.front() < end)) {
        GiveGroup(*group, {columns, column_count}, wanted, rows);
      }
      position = end;
    }
    return arrow::Status::OK();
  });
}

}  // namespace growler::arrow_module
