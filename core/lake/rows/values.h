// A source's values to cells, and cells to text. Nothing is rounded but to a float or a double.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/lake/rows/row_format.h"
#include "core/wire/json_writer.h"

namespace growler::lake {

// As Iceberg spells it.
std::string NameOfType(const ColumnType& type);
std::optional<ColumnType> ParseType(std::string_view name);

// A type, and how the source writes it where a value alone does not tell.
struct Encoding {
  enum class Form : std::uint8_t { kPlain, kMillis, kMicros, kBase64 };

  ColumnType type;
  Form form = Form::kPlain;
};

// TYPE, or TYPE:ms, TYPE:us or TYPE:base64.
Result<Encoding> ParseEncoding(std::string_view text);

struct Scalar {
  enum class Kind : std::uint8_t { kNull, kBoolean, kNumber, kText, kBytes, kJson };

  Kind kind = Kind::kNull;
  std::string_view text;  // A boolean's is "true" or "false".
};

// In any of JSON's spellings, such as 1000, 1000.0 or 1e3.
std::optional<std::int64_t> WholeNumberIn(std::string_view text);

// Whether the double that is nearest to this JSON number has all of its digits, as it has for 0.1
// and for any double that a program printed.
bool DoubleKeepsDigits(std::string_view number);

// Appends the cell's bytes, or gives false if the column cannot hold it. The value is not null.
bool AppendValue(std::string& out, Scalar value, const Encoding& encoding);

// AppendValue reads it back, as a scalar of the kind that KindOfText gives.
std::string TextOfCell(std::string_view cell, const ColumnType& type);
Scalar::Kind KindOfText(const ColumnType& type);
std::string FormatDecimal(Int128 unscaled, int scale);

// An object with a member for each field.
void WriteRow(wire::JsonWriter& json, std::string_view row, std::span<const Field> fields);

}  // namespace growler::lake
