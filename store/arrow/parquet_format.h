#pragma once

#include "core/lake/rows/row_format.h"
#include "store/arrow/module.h"

namespace growler {

class ParquetFormat final : public lake::RowFormat {
 public:
  // From LoadArrow.
  explicit ParquetFormat(const GrowlerArrow& arrow) : arrow_(arrow) {}

  Result<std::string> Encode(std::span<const lake::Field> fields,
                             std::span<const std::string_view> rows, Packing packing) override;
  Result<lake::Rows> Decode(std::string_view file, std::span<const lake::Field> fields,
                            std::span<const std::uint32_t> positions) override;

 private:
  const GrowlerArrow& arrow_;
};

// One for the whole process. Safe to call from several threads.
Result<lake::RowFormat*> LoadParquet();

}  // namespace growler
