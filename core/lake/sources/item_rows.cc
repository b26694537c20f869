#include "core/lake/sources/item_rows.h"

#include "core/base/check.h"
#include "core/base/overloaded.h"
#include "core/codec/base64.h"

namespace growler::lake {
namespace {

void WritePlain(wire::JsonWriter& json, const Value& value) {
  const auto array = [&json](const auto& members) {
    json.BeginArray();
    for (const auto& member : members) WritePlain(json, member);
    json.EndArray();
  };
  std::visit(Overloaded{[&](Null) { json.Raw("null"); },
                        [&](bool flag) { json.Raw(flag ? "true" : "false"); },
                        [&](const std::string& text) { json.String(text); },
                        [&](const Decimal& number) { json.Raw(number.ToString()); },
                        [&](const Binary& binary) { json.String(EncodeBase64(binary.bytes)); },
                        [&](const List& list) { array(list); },
                        [&]<typename T>(const Set<T>& set) { array(set.members()); },
                        [&](const Item& map) {
                          json.BeginObject();
                          for (const Attribute& attribute : map) {
                            json.Key(attribute.name);
                            WritePlain(json, attribute.value);
                          }
                          json.EndObject();
                        }},
             value.variant());
}

Scalar ScalarOf(const Value& value, std::string& held) {
  if (value.type() == Type::kNull) return {};
  if (const auto* text = value.As<std::string>()) return {Scalar::Kind::kText, *text};
  if (const auto* binary = value.As<Binary>()) return {Scalar::Kind::kBytes, binary->bytes};
  if (const auto* number = value.As<Decimal>())
    return {Scalar::Kind::kNumber, held = number->ToString()};
  if (const auto* flag = value.As<bool>())
    return {Scalar::Kind::kBoolean, *flag ? "true" : "false"};
  wire::JsonWriter json;
  WritePlain(json, value);
  return {Scalar::Kind::kJson, held = json.Finish()};
}

}  // namespace

Result<std::uint32_t> RowOfItem(const Item& item, RowBuilder& builder, RowBuilder::Mode mode) {
  builder.Begin(mode);
  std::string held;
  for (const Attribute& attribute : item) {
    GROWLER_RETURN_IF_ERROR(builder.Set(attribute.name, ScalarOf(attribute.value, held)));
  }
  return builder.End();
}

}  // namespace growler::lake
