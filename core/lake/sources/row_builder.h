#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/lake/rows/values.h"
#include "core/lake/sources/source.h"

namespace growler::lake {

// Makes a batch's rows from a source's named values, and grows its layout to hold them.
class RowBuilder {
 public:
  enum class Mode : std::uint8_t {
    kWhole,
    kKeyOnly,  // Passes over the other columns.
    kOld,      // Fails where the layout would have to grow.
  };

  // A column of numbers that the source gives no type for gets `numbers`. Without that it is a
  // long, or a double if this batch has a fraction in it.
  explicit RowBuilder(Batch& batch, std::optional<ColumnType> numbers = std::nullopt);

  void Begin(Mode mode);
  // `stated` is the source's own type for the column, if it has any. Without one, a kText value
  // must last until End.
  Status Set(std::string_view name, Scalar value, const Encoding* stated = nullptr);
  // Gives the row's place in the batch. After a failure of either call, begin another row.
  Result<std::uint32_t> End(const Bucket& shard = {});

  [[nodiscard]] bool has_unavailable() const { return has_unavailable_; }
  // Makes a column that no row has yet.
  Status Declare(std::string_view name, ColumnType type);

 private:
  struct Slot {
    std::optional<Encoding> declared;  // By the user.
    bool is_key = false;
    bool guessed = false;   // From a value in this batch.
    bool is_plain = false;  // No option names it.
    // Its cell is the source's own text, or else here in `bytes_`.
    bool is_set = false;
    const char* borrowed = nullptr;
    std::size_t begin = 0;
    std::size_t size = 0;
  };

  bool SetQuickly(std::string_view name, Scalar value);
  Status SetFully(std::string_view name, Scalar value, const Encoding* stated);
  std::optional<std::size_t> PlaceOf(std::string_view name);
  [[nodiscard]] std::optional<Encoding> DeclaredFor(std::string_view name) const;
  [[nodiscard]] bool IsKey(std::string_view name) const;
  Result<std::size_t> Add(std::string_view name, ColumnType type);
  void Track(const Field& field);
  Status Put(std::size_t place, Scalar value, const Encoding* stated);
  Status Promote(Field& field, const ColumnType& stated);
  bool Convert(std::size_t place, Scalar value, const Encoding* stated);
  bool WidenToDouble(std::size_t place);
  Status PutShard(const Bucket& shard);
  Status CheckCells();
  Failure Abandon(Error error);

  Batch& batch_;
  Layout& layout_;
  std::optional<ColumnType> numbers_;
  std::vector<Slot> slots_;  // By field.
  std::map<std::string, std::size_t, std::less<>> places_;

  Mode mode_ = Mode::kWhole;
  std::size_t fields_before_ = 0;
  std::size_t likely_place_ = 0;
  bool has_unavailable_ = false;
  std::string bytes_;
  std::vector<Cell> cells_;
  std::string row_;
};

}  // namespace growler::lake
