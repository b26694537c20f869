#include "core/engine/storage/vectors.h"

#include <bit>

#include "core/base/check.h"
#include "core/base/parse_number.h"
#include "core/engine/storage/changes.h"
#include "core/model/ordered_bytes.h"

namespace growler::engine {
namespace {

std::optional<float> FloatOf(const Value& value) {
  const auto* number = value.As<Decimal>();
  if (number == nullptr) return std::nullopt;
  if (const std::optional<float> rounded = ParseNumber<float>(number->ToString())) return rounded;
  // Out of range is too large, or so small that it rounds to zero.
  if (*number > Decimal(1) || *number < Decimal(-1)) return std::nullopt;
  return 0.0F;
}

Status CheckVector(const Value& value, const VectorSpace& space, const std::string& index) {
  constexpr std::string_view kHeading = "One or more parameter values were invalid. Invalid";
  const auto* list = value.As<List>();
  if (list == nullptr) {
    return Invalid(
        "{} type for parameter {}, Expected: 32-bit floating point number list IndexName: {}",
        kHeading, space.attribute, index);
  }
  if (list->size() != space.dimensions) {
    return Invalid("{} size for parameter {}, Expected: {}, Actual: {} IndexName: {}", kHeading,
                   space.attribute, space.dimensions, list->size(), index);
  }
  for (std::size_t i = 0; i < list->size(); ++i) {
    if (FloatOf((*list)[i])) continue;
    return Invalid(
        "{} type for parameter {}[{}], Expected: 32-bit floating point number, Actual: {}. "
        "IndexName: {}",
        kHeading, space.attribute, i, NameOf((*list)[i].type()), index);
  }
  return {};
}

}  // namespace

Status CheckVectorsAllowed(BillingMode mode) {
  if (mode == BillingMode::kPayPerRequest) return {};
  return InvalidParameter("Vector indexes are only supported for PAY_PER_REQUEST tables");
}

std::optional<std::vector<float>> FloatsIn(const List& list) {
  std::vector<float> floats;
  floats.reserve(list.size());
  for (const Value& element : list) {
    const std::optional<float> number = FloatOf(element);
    if (!number) return std::nullopt;
    floats.push_back(*number);
  }
  return floats;
}

List ListOf(const std::vector<float>& floats) {
  List list;
  list.reserve(floats.size());
  for (const float number : floats)
    list.emplace_back(Decimal::Parse(fmt::format("{}", number)).value());
  return list;
}

std::optional<Item> VectorEntryFor(const Table& table, const Index& index, const Item& item) {
  const List* list = index.vectors ? item.Find<List>(index.vectors->attribute) : nullptr;
  if (list == nullptr || list->size() != index.vectors->dimensions) return std::nullopt;
  const std::optional<std::vector<float>> floats = FloatsIn(*list);
  if (!floats) return std::nullopt;
  Binary packed;
  for (const float number : *floats)
    AppendBigEndian(packed.bytes, std::bit_cast<std::uint32_t>(number));
  Item entry = ProjectForIndex(table, index, item);
  entry.Set(index.vectors->attribute, std::move(packed));
  return entry;
}

std::vector<float> Unpack(const Binary& packed) {
  GROWLER_CHECK(packed.bytes.size() % sizeof(float) == 0);
  std::vector<float> floats(packed.bytes.size() / sizeof(float));
  std::string_view rest = packed.bytes;
  for (float& number : floats) {
    number = std::bit_cast<float>(ReadBigEndian<std::uint32_t>(rest));
    rest.remove_prefix(sizeof(float));
  }
  return floats;
}

Status CheckVectors(const Table& table, const Item& before, const Item& after) {
  const auto changed = [&](const std::string& name) {
    const Value* value = after.Find(name);
    const Value* old = before.Find(name);
    return value != nullptr && (old == nullptr || *old != *value) ? value : nullptr;
  };
  for (const Index& index : table.vector_indexes) {
    if (!index.vectors) continue;
    if (const Value* vector = changed(index.vectors->attribute)) {
      GROWLER_RETURN_IF_ERROR(CheckVector(*vector, *index.vectors, index.name));
    }
    for (const auto& [name, type] : index.vectors->search_schema) {
      const Value* value = changed(name);
      if (value == nullptr || value->type() == type) continue;
      return InvalidParameter(
          "Type mismatch for Index Key {} Expected: {} Actual: {} IndexName: {}", name,
          NameOf(type), NameOf(value->type()), index.name);
    }
  }
  return {};
}

}  // namespace growler::engine
