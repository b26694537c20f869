#include "core/lake/sources/row_builder.h"

#include <algorithm>
#include <utility>

#include "core/base/text.h"
#include "core/catalog/metadata/names.h"
#include "core/codec/base64.h"

namespace growler::lake {
namespace {

ColumnType GuessedType(Scalar value) {
  if (value.kind == Scalar::Kind::kBoolean) return {TypeKind::kBoolean};
  if (value.kind == Scalar::Kind::kBytes) return {TypeKind::kBinary};
  if (value.kind != Scalar::Kind::kNumber) return {TypeKind::kString};
  const bool whole = value.text.find_first_of(".eE") == std::string_view::npos;
  return {whole ? TypeKind::kLong : TypeKind::kDouble};
}

bool IsReserved(std::string_view name, const Settings& settings) {
  const std::string lower = ToLowerAscii(name);
  return lower == kBucketField || lower == kChangeType || lower == kChangeOrdinal ||
         lower == kChangeSchemaId ||
         (settings.shards && (lower == kSourceDatabase || lower == kSourceTable));
}

std::string AdviceOn(const Field& field, Scalar value) {
  if (value.kind != Scalar::Kind::kNumber) return "";
  if (field.type.kind >= TypeKind::kTime && field.type.kind <= TypeKind::kTimestampTz)
    return ". A number must be in range, and have a schema or a --type with :ms or :us";
  if (!field.type.is_whole() || GuessedType(value).kind != TypeKind::kDouble) return "";
  return fmt::format(
      ". Iceberg cannot widen it to fractions: ingest into a new table, with --type {}:double or a "
      "decimal",
      field.name);
}

[[gnu::cold]] Failure CannotHold(const Field& field, Scalar value) {
  constexpr std::size_t kShown = 60;
  const bool is_number = value.kind == Scalar::Kind::kNumber;
  const std::string_view start = value.text.substr(0, kShown);
  return BadArgument("Column '{}' is of type {}, which cannot hold {}{}{}", field.name,
                     NameOfType(field.type),
                     is_number || value.kind == Scalar::Kind::kBoolean ? std::string(start)
                                                                       : fmt::format("{:?}", start),
                     value.text.size() > kShown ? "..." : "", AdviceOn(field, value));
}

bool WouldRound(TypeKind kind, Scalar value) {
  return kind == TypeKind::kDouble && value.kind == Scalar::Kind::kNumber &&
         !DoubleKeepsDigits(value.text);
}

[[gnu::cold]] Failure RefuseRounding(const Field& field, Scalar value) {
  return BadArgument(
      "Column '{0}' would round {1:.60} to a double. To keep every digit, ingest into a new table "
      "with --type {0}:string or a decimal. --type {0}:double allows rounding",
      field.name, value.text);
}

}  // namespace

RowBuilder::RowBuilder(Batch& batch, std::optional<ColumnType> numbers)
    : batch_(batch), layout_(batch.layout), numbers_(numbers) {
  for (const Field& field : layout_.fields) Track(field);
}

void RowBuilder::Begin(Mode mode) {
  mode_ = mode;
  fields_before_ = slots_.size();
  likely_place_ = 0;
  has_unavailable_ = false;
  bytes_.clear();
  for (Slot& slot : slots_) slot.is_set = false;
}

Status RowBuilder::Set(std::string_view name, Scalar value, const Encoding* stated) {
  return stated == nullptr && SetQuickly(name, value) ? Status() : SetFully(name, value, stated);
}

// For the usual value: of the next column, and of its type. Otherwise it changes nothing.
bool RowBuilder::SetQuickly(std::string_view name, Scalar value) {
  if (likely_place_ >= slots_.size() || mode_ == Mode::kKeyOnly ||
      value.kind == Scalar::Kind::kNull)
    return false;
  const Field& field = layout_.fields[likely_place_];
  Slot& slot = slots_[likely_place_];
  if (!slot.is_plain || slot.is_set || field.name != name || IsUnavailable(value.text))
    return false;
  if (WouldRound(field.type.kind, value)) return false;
  const bool borrows = field.type.kind == TypeKind::kString && value.kind == Scalar::Kind::kText;
  slot.begin = bytes_.size();
  if (!borrows && !AppendValue(bytes_, value, {field.type})) return false;
  slot.borrowed = borrows ? value.text.data() : nullptr;
  slot.size = borrows ? value.text.size() : bytes_.size() - slot.begin;
  slot.is_set = true;
  ++likely_place_;
  return true;
}

[[gnu::noinline]] Status RowBuilder::SetFully(std::string_view name, Scalar value,
                                              const Encoding* stated) {
  if (layout_.settings.skipped.contains(name) || (mode_ == Mode::kKeyOnly && !IsKey(name)))
    return {};
  std::optional<std::size_t> place = PlaceOf(name);
  if (!place || std::ranges::count(layout_.shard, *place) > 0) {
    const std::optional<Encoding> declared = DeclaredFor(name);
    const Encoding* known = declared ? &*declared : stated;
    if (value.kind == Scalar::Kind::kNull && (known == nullptr || mode_ == Mode::kOld)) return {};
    if (IsReserved(name, layout_.settings)) {
      return Abandon(BadArgument("Column '{}' has a reserved name. Use --skip", name).value());
    }
    const bool has_usual_type = value.kind == Scalar::Kind::kNumber && numbers_;
    const ColumnType guess = has_usual_type ? *numbers_ : GuessedType(value);
    Result<std::size_t> added = Add(name, known != nullptr ? known->type : guess);
    if (!added) return Abandon(std::move(added.error()));
    place = *added;
    slots_[*place].guessed = known == nullptr;
  }
  if (Status put = Put(*place, value, stated); !put) return Abandon(std::move(put.error()));
  return {};
}

Result<std::uint32_t> RowBuilder::End(const Bucket& shard) {
  Status sound = layout_.settings.shards ? PutShard(shard) : Status();
  if (sound) sound = CheckCells();
  if (!sound) return Abandon(std::move(sound.error()));
  PackRow(cells_, row_);
  return batch_.rows.Add(row_);
}

Status RowBuilder::Declare(std::string_view name, ColumnType type) {
  const Encoding stated{type};
  return PlaceOf(name) ? Status() : Set(name, {}, &stated);
}

std::optional<std::size_t> RowBuilder::PlaceOf(std::string_view name) {
  if (likely_place_ < slots_.size() && layout_.fields[likely_place_].name == name)
    return likely_place_++;
  const auto found = places_.find(name);
  if (found == places_.end()) return std::nullopt;
  likely_place_ = found->second + 1;
  return found->second;
}

std::optional<Encoding> RowBuilder::DeclaredFor(std::string_view name) const {
  const auto found = layout_.settings.types.find(name);
  if (found == layout_.settings.types.end()) return std::nullopt;
  return ParseEncoding(found->second).value();
}

bool RowBuilder::IsKey(std::string_view name) const {
  return std::ranges::count(layout_.settings.key, name) > 0;
}

Result<std::size_t> RowBuilder::Add(std::string_view name, ColumnType type) {
  if (mode_ == Mode::kOld) return BadArgument("The table has no column '{}'", name);
  if (name.empty()) return BadArgument("A column has no name");
  if (slots_.size() >= kMaxColumns) {
    return BadArgument("Column '{}' is one more than the {} that a table may have. Use --skip",
                       name, kMaxColumns);
  }
  const std::string lower = ToLowerAscii(name);
  for (const Field& field : layout_.fields) {
    if (ToLowerAscii(field.name) != lower) continue;
    return BadArgument(
        "Columns '{}' and '{}' differ only in letter case, which Spark and DuckDB ignore. Use "
        "--skip",
        field.name, name);
  }
  Track(layout_.fields.emplace_back(Field{++layout_.last_id, std::string(name), type}));
  return slots_.size() - 1;
}

void RowBuilder::Track(const Field& field) {
  places_.emplace(field.name, slots_.size());
  Slot& slot = slots_.emplace_back(Slot{DeclaredFor(field.name), IsKey(field.name)});
  slot.is_plain = !slot.declared && !layout_.settings.skipped.contains(field.name) &&
                  !IsReserved(field.name, layout_.settings);
}

Status RowBuilder::Put(std::size_t place, Scalar value, const Encoding* stated) {
  Field& field = layout_.fields[place];
  Slot& slot = slots_[place];
  if (slot.is_set) return BadArgument("Column '{}' is given twice", field.name);
  if (stated != nullptr && !slot.declared) GROWLER_RETURN_IF_ERROR(Promote(field, stated->type));
  if (value.kind == Scalar::Kind::kNull) return {};
  has_unavailable_ |= IsUnavailable(value.text);
  const std::size_t begin = bytes_.size();
  const auto may_widen = [&] {
    return slot.guessed && !slot.is_key && mode_ == Mode::kWhole &&
           field.type.kind == TypeKind::kLong && GuessedType(value).kind == TypeKind::kDouble;
  };
  // Only a schema or the user can say that a number is no more exact than a double.
  const bool must_be_exact = stated == nullptr && !slot.declared;
  if (must_be_exact && WouldRound(field.type.kind, value)) return RefuseRounding(field, value);
  bool fits = Convert(place, value, stated);
  if (!fits && may_widen()) {
    if (WouldRound(TypeKind::kDouble, value)) return RefuseRounding(field, value);
    if (WidenToDouble(place)) fits = Convert(place, value, stated);
  }
  if (!fits) return CannotHold(field, value);
  slot.is_set = true;
  slot.borrowed = nullptr;
  slot.begin = begin;
  slot.size = bytes_.size() - begin;
  return {};
}

// A narrower type than the column's is fine: another shard may be behind.
Status RowBuilder::Promote(Field& field, const ColumnType& stated) {
  ColumnType& type = field.type;
  if (type == stated) return {};
  const bool both_decimal = type.kind == TypeKind::kDecimal && stated.kind == TypeKind::kDecimal;
  const bool is_kin = (type.is_whole() && stated.is_whole()) ||
                      (type.is_floating() && stated.is_floating()) ||
                      (both_decimal && type.scale >= stated.scale);
  if (!is_kin) {
    return BadArgument("Column '{}' is of type {}, which cannot become {}", field.name,
                       NameOfType(type), NameOfType(stated));
  }
  if (mode_ == Mode::kOld) return {};
  type.kind = std::max(type.kind, stated.kind);
  const int needed = std::min<int>(stated.precision - stated.scale + type.scale, kMaxPrecision);
  type.precision = std::max(type.precision, static_cast<std::uint8_t>(needed));
  return {};
}

bool RowBuilder::Convert(std::size_t place, Scalar value, const Encoding* stated) {
  const std::optional<Encoding>& declared = slots_[place].declared;
  Encoding encoding{layout_.fields[place].type, declared ? declared->form : Encoding::Form::kPlain};
  std::string text;
  if (stated != nullptr && stated->type != encoding.type &&
      (stated->form == Encoding::Form::kBase64 || encoding.type.kind == TypeKind::kString)) {
    std::string cell;
    if (!AppendValue(cell, value, *stated)) return false;
    text = TextOfCell(cell, stated->type);
    value = {Scalar::Kind::kNumber, text};
  } else if (stated != nullptr && stated->form != Encoding::Form::kPlain) {
    encoding.form = stated->form;
  }
  if (declared && encoding.type.kind == TypeKind::kString) {  // It takes anything.
    if (value.kind == Scalar::Kind::kBytes) value.text = text = EncodeBase64(value.text);
    value.kind = Scalar::Kind::kText;
  }
  return AppendValue(bytes_, value, encoding);
}

bool RowBuilder::WidenToDouble(std::size_t place) {
  constexpr std::int64_t kExact = std::int64_t{1} << 53;
  std::vector<std::string_view> cells;
  for (std::size_t i = 0; i < batch_.rows.size(); ++i) {
    const Cell cell = CellAt(batch_.rows[i], place);
    if (!cell) continue;
    const auto number = NumberIn<std::int64_t>(cells.emplace_back(*cell));
    if (number < -kExact || number > kExact) return false;
  }
  for (const std::string_view cell : cells) {
    batch_.rows.Overwrite(cell, BytesOf(static_cast<double>(NumberIn<std::int64_t>(cell))));
  }
  layout_.fields[place].type.kind = TypeKind::kDouble;
  return true;
}

Status RowBuilder::PutShard(const Bucket& shard) {
  if (shard.table.empty()) return BadArgument("--shards needs source.table");
  for (const auto& [name, text] :
       {std::pair<const char*, std::string_view>{kSourceDatabase, shard.database},
        {kSourceTable, shard.table}}) {
    std::optional<std::size_t> place = PlaceOf(name);
    if (!place) {
      GROWLER_ASSIGN_OR_RETURN(place, Add(name, {TypeKind::kString}));
    }
    GROWLER_RETURN_IF_ERROR(Put(*place, {Scalar::Kind::kText, text}, nullptr));
  }
  return {};
}

Status RowBuilder::CheckCells() {
  const bool is_first = layout_.key.empty() && layout_.shard.empty();
  if (is_first) GROWLER_RETURN_IF_ERROR(layout_.Resolve());
  if (slots_.empty()) return BadArgument("The first row has no value that would make a column");
  cells_.assign(slots_.size(), std::nullopt);
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    const Slot& slot = slots_[i];
    if (slot.is_set) {
      cells_[i].emplace(slot.borrowed != nullptr ? slot.borrowed : bytes_.data() + slot.begin,
                        slot.size);
    } else if (slot.is_key || (layout_.fields[i].required && mode_ != Mode::kKeyOnly)) {
      return BadArgument("{} column '{}' is missing or null", slot.is_key ? "Key" : "Required",
                         layout_.fields[i].name);
    }
  }
  if (layout_.key.empty() || BucketNumberOf(*cells_[layout_.key.front()], layout_)) return {};
  return BadArgument("Key column '{}' is so low that its range has no first id",
                     layout_.settings.key.front());
}

// A row that is refused leaves no column behind.
[[gnu::cold]] Failure RowBuilder::Abandon(Error error) {
  for (; slots_.size() > fields_before_; slots_.pop_back(), layout_.fields.pop_back()) {
    places_.erase(layout_.fields.back().name);
    --layout_.last_id;
  }
  if (slots_.empty()) {
    layout_.key.clear();
    layout_.shard.clear();
  }
  return Failure(std::move(error));
}

}  // namespace growler::lake
