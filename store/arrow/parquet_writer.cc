#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <arrow/type.h>
#include <parquet/column_writer.h>
#include <parquet/file_writer.h>

#include "core/lake/rows/rows.h"
#include "store/arrow/guard.h"
#include "store/arrow/parquet.h"

namespace growler::arrow_module {
namespace {

using lake::TypeKind;

// One row of a group costs a reader all of it.
constexpr std::size_t kGroupRows = 16'384;

parquet::schema::NodePtr NodeOf(const GrowlerColumn& column) {
  using Logical = parquet::LogicalType;
  using Physical = parquet::Type;
  const auto node = [&](std::shared_ptr<const Logical> logical, Physical::type type,
                        int size = -1) {
    return parquet::schema::PrimitiveNode::Make(
        std::string(column.name.data, column.name.size),
        column.required ? parquet::Repetition::REQUIRED : parquet::Repetition::OPTIONAL,
        std::move(logical), type, size, column.id);
  };
  const auto [kind, precision, scale] = column.type;
  switch (kind) {
    case TypeKind::kBoolean:
      return node(Logical::None(), Physical::BOOLEAN);
    case TypeKind::kInt:
      return node(Logical::None(), Physical::INT32);
    case TypeKind::kLong:
      return node(Logical::None(), Physical::INT64);
    case TypeKind::kFloat:
      return node(Logical::None(), Physical::FLOAT);
    case TypeKind::kDouble:
      return node(Logical::None(), Physical::DOUBLE);
    case TypeKind::kDecimal:
      if (precision <= 18) {
        return node(Logical::Decimal(precision, scale),
                    precision <= 9 ? Physical::INT32 : Physical::INT64);
      }
      return node(Logical::Decimal(precision, scale), Physical::FIXED_LEN_BYTE_ARRAY,
                  arrow::DecimalType::DecimalSize(precision));
    case TypeKind::kDate:
      return node(Logical::Date(), Physical::INT32);
    case TypeKind::kTime:
      return node(Logical::Time(false, Logical::TimeUnit::MICROS), Physical::INT64);
    case TypeKind::kTimestamp:
    case TypeKind::kTimestampTz:
      return node(Logical::Timestamp(kind == TypeKind::kTimestampTz, Logical::TimeUnit::MICROS),
                  Physical::INT64);
    case TypeKind::kString:
    case TypeKind::kBinary:
      break;
  }
  return node(kind == TypeKind::kString ? Logical::String() : Logical::None(),
              Physical::BYTE_ARRAY);
}

// Takes the first cell of each row.
template <typename Physical>
void WriteCells(parquet::ColumnWriter& writer, std::span<std::string_view> rows,
                const auto& value_of) {
  const auto values = std::make_unique<typename Physical::c_type[]>(rows.size());
  std::vector<std::int16_t> present(rows.size());
  std::size_t count = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const lake::Cell cell = lake::TakeCell(rows[i]);
    present[i] = cell ? 1 : 0;
    if (cell) values[count++] = value_of(*cell);
  }
  if (count < rows.size() && writer.descr()->max_definition_level() == 0) {
    throw parquet::ParquetException("required column ", writer.descr()->name(), " has a null");
  }
  static_cast<parquet::TypedColumnWriter<Physical>&>(writer).WriteBatch(
      std::ssize(rows), present.data(), nullptr, values.get());
}

void WriteColumn(parquet::ColumnWriter& writer, std::span<std::string_view> rows) {
  const auto unsigned_bytes = [](const char* data) {
    return reinterpret_cast<const uint8_t*>(data);
  };
  std::string fixed;
  switch (writer.type()) {
    case parquet::Type::BOOLEAN:
      return WriteCells<parquet::BooleanType>(writer, rows, lake::NumberIn<std::uint8_t>);
    case parquet::Type::INT32:
      return WriteCells<parquet::Int32Type>(writer, rows, lake::NumberIn<std::int32_t>);
    case parquet::Type::INT64:
      return WriteCells<parquet::Int64Type>(writer, rows, lake::NumberIn<std::int64_t>);
    case parquet::Type::FLOAT:
      return WriteCells<parquet::FloatType>(writer, rows, [](std::string_view cell) {
        return static_cast<float>(lake::NumberIn<double>(cell));
      });
    case parquet::Type::DOUBLE:
      return WriteCells<parquet::DoubleType>(writer, rows, lake::NumberIn<double>);
    case parquet::Type::FIXED_LEN_BYTE_ARRAY:
      fixed.reserve(rows.size() * sizeof(lake::Int128));  // So that it never moves.
      return WriteCells<parquet::FLBAType>(writer, rows, [&](std::string_view cell) {
        const char* start = fixed.data() + fixed.size();
        fixed.append(cell.rend() - writer.descr()->type_length(), cell.rend());
        return parquet::FLBA(unsigned_bytes(start));
      });
    default:
      return WriteCells<parquet::ByteArrayType>(
          writer, rows, [](std::string_view cell) { return parquet::ByteArray(cell); });
  }
}

// A few rows at a time, which stay in the processor's cache from one column to the next.
void WriteGroup(parquet::RowGroupWriter& group, std::span<std::string_view> rows) {
  constexpr std::size_t kAtOnce = 512;
  for (std::size_t first = 0; first < rows.size(); first += kAtOnce) {
    const auto some = rows.subspan(first, std::min(kAtOnce, rows.size() - first));
    for (std::size_t i = 0; i < some.size(); ++i) lake::PrefetchAfter(some, i);
    for (int i = 0; i < group.num_columns(); ++i) WriteColumn(*group.column(i), some);
  }
}

}  // namespace

GrowlerOutcome WriteParquet(const GrowlerColumn* columns, std::size_t column_count,
                            const GrowlerBytes* rows, std::size_t row_count, GrowlerPacking packing,
                            GrowlerSink sink) {
  return Guarded(sink, [&]() -> arrow::Status {
    parquet::schema::NodeVector nodes;
    for (const GrowlerColumn& column : std::span(columns, column_count))
      nodes.push_back(NodeOf(column));
    const auto schema = std::static_pointer_cast<parquet::schema::GroupNode>(
        parquet::schema::GroupNode::Make("table", parquet::Repetition::REQUIRED, nodes));
    parquet::WriterProperties::Builder properties;
    // Beside zstd, a dictionary saves little and costs much.
    properties.compression(parquet::Compression::ZSTD)
        ->disable_dictionary()
        ->enable_page_checksum();
    properties.data_page_version(parquet::ParquetDataPageVersion::V1);  // Every engine reads it.
    properties.compression_level(packing.zstd_level);
    if (!packing.statistics) properties.disable_statistics();
    ARROW_ASSIGN_OR_RAISE(const auto output, arrow::io::BufferOutputStream::Create());
    const auto writer = parquet::ParquetFileWriter::Open(output, schema, properties.build());
    for (std::size_t first = 0; first < row_count; first += kGroupRows) {
      std::vector<std::string_view> rest;
      for (const GrowlerBytes& row :
           std::span(rows + first, std::min(kGroupRows, row_count - first)))
        rest.emplace_back(row.data, row.size);
      WriteGroup(*writer->AppendBufferedRowGroup(), rest);
    }
    writer->Close();
    ARROW_ASSIGN_OR_RAISE(const auto bytes, output->Finish());
    Give(sink, std::string_view(*bytes));
    return arrow::Status::OK();
  });
}

}  // namespace growler::arrow_module
