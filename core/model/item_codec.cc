#include "core/model/item_codec.h"

#include <optional>
#include <vector>

#include "core/base/byte_sink.h"
#include "core/base/check.h"
#include "core/model/limits.h"

namespace growler {
namespace {

constexpr unsigned kMoreBytes = 0x80;
constexpr int kLengthBitsPerByte = 7;
constexpr int kMaxLengthBits = 35;

// A chunk is a varint length, then that many bytes.
void AppendChunk(ByteSink& out, std::string_view bytes) {
  std::size_t length = bytes.size();
  for (; length >= kMoreBytes; length >>= kLengthBitsPerByte) {
    out.Add(static_cast<char>(length | kMoreBytes));
  }
  out.Add(static_cast<char>(length));
  out.Add(bytes);
}

void AppendValue(ByteSink& out, const Value& value);

void AppendPayload(ByteSink& out, Null /*null*/) { AppendChunk(out, ""); }
void AppendPayload(ByteSink& out, bool flag) { AppendChunk(out, flag ? "1" : "0"); }
void AppendPayload(ByteSink& out, const std::string& text) { AppendChunk(out, text); }
void AppendPayload(ByteSink& out, const Decimal& number) { AppendChunk(out, number.ToString()); }
void AppendPayload(ByteSink& out, const Binary& binary) { AppendChunk(out, binary.bytes); }
void AppendPayload(ByteSink& out, const Item& map) { AppendChunk(out, EncodeItem(map)); }

void AppendPayload(ByteSink& out, const List& list) {
  ByteSink elements;
  for (const Value& element : list) AppendValue(elements, element);
  AppendChunk(out, elements.Finish());
}

template <typename T>
void AppendPayload(ByteSink& out, const Set<T>& set) {
  ByteSink members;
  for (const T& member : set.members()) AppendPayload(members, member);
  AppendChunk(out, members.Finish());
}

void AppendValue(ByteSink& out, const Value& value) {
  out.Add(static_cast<char>(value.type()));
  std::visit([&out](const auto& held) { AppendPayload(out, held); }, value.variant());
}

std::optional<std::string_view> TakeChunk(std::string_view& bytes) {
  std::size_t length = 0;
  for (int shift = 0; shift < kMaxLengthBits && !bytes.empty(); shift += kLengthBitsPerByte) {
    const auto byte = static_cast<unsigned char>(bytes.front());
    bytes.remove_prefix(1);
    length |= std::size_t{byte & (kMoreBytes - 1)} << shift;
    if (byte >= kMoreBytes) continue;
    if (length > bytes.size()) break;
    const std::string_view chunk = bytes.substr(0, length);
    bytes.remove_prefix(length);
    return chunk;
  }
  return std::nullopt;
}

std::optional<std::string> ReadString(std::string_view bytes) { return std::string(bytes); }
std::optional<Binary> ReadBinary(std::string_view bytes) { return Binary{std::string(bytes)}; }

std::optional<Decimal> ReadNumber(std::string_view bytes) {
  const Result<Decimal> number = Decimal::Parse(bytes);
  return number ? std::optional(*number) : std::nullopt;
}

template <typename T>
std::optional<Value> ReadSet(std::string_view bytes, std::optional<T> (*read)(std::string_view)) {
  std::vector<T> members;
  while (!bytes.empty()) {
    const std::optional<std::string_view> chunk = TakeChunk(bytes);
    std::optional<T> member = chunk ? read(*chunk) : std::nullopt;
    if (!member) return std::nullopt;
    members.push_back(std::move(*member));
  }
  return Set<T>(std::move(members));
}

struct StoredValue {
  Type type;
  std::string_view payload;
};

std::optional<StoredValue> TakeValue(std::string_view& bytes) {
  if (bytes.empty()) return std::nullopt;
  const auto type = static_cast<Type>(bytes.front());
  bytes.remove_prefix(1);
  const std::optional<std::string_view> payload = TakeChunk(bytes);
  if (!payload) return std::nullopt;
  return StoredValue{type, *payload};
}

[[gnu::noinline]] std::optional<Value> ReadValue(StoredValue stored, int level);

std::optional<Value> ReadList(std::string_view bytes, int level) {
  List list;
  while (!bytes.empty()) {
    const std::optional<StoredValue> stored = TakeValue(bytes);
    std::optional<Value> element = stored ? ReadValue(*stored, level) : std::nullopt;
    if (!element) return std::nullopt;
    list.push_back(std::move(*element));
  }
  return Value(std::move(list));
}

std::optional<std::size_t> CountAttributes(std::string_view bytes) {
  std::size_t count = 0;
  for (; !bytes.empty(); ++count) {
    if (!TakeChunk(bytes) || !TakeValue(bytes)) return std::nullopt;
  }
  return count;
}

// Converts to an attribute, so that a vector makes that in its place, with no moves.
struct StringAttribute {
  operator Attribute() const { return {std::string(name), Value(text)}; }

  std::string_view name;
  std::string_view text;
};

[[gnu::flatten]] std::optional<Item> ReadItem(std::string_view bytes, int level) {
  const std::optional<std::size_t> count = CountAttributes(bytes);
  if (!count) return std::nullopt;
  std::vector<Attribute> attributes;
  attributes.reserve(*count);
  while (!bytes.empty()) {
    const std::string_view name = *TakeChunk(bytes);
    const StoredValue stored = *TakeValue(bytes);
    if (stored.type == Type::kString && level <= kMaxNesting) {
      attributes.emplace_back(StringAttribute{name, stored.payload});
      continue;
    }
    std::optional<Value> value = ReadValue(stored, level);
    if (!value) return std::nullopt;
    attributes.push_back({std::string(name), std::move(*value)});
  }
  return Item(std::move(attributes));
}

std::optional<Value> ReadValue(StoredValue stored, int level) {
  if (level > kMaxNesting) return std::nullopt;
  const auto [type, payload] = stored;
  switch (type) {
    case Type::kNull:
      return payload.empty() ? std::optional(Value()) : std::nullopt;
    case Type::kBool:
      if (payload != "0" && payload != "1") return std::nullopt;
      return Value(payload == "1");
    case Type::kString:
      return ReadString(payload);
    case Type::kNumber:
      return ReadNumber(payload);
    case Type::kBinary:
      return ReadBinary(payload);
    case Type::kList:
      return ReadList(payload, level + 1);
    case Type::kMap:
      return ReadItem(payload, level + 1);
    case Type::kStringSet:
      return ReadSet(payload, ReadString);
    case Type::kNumberSet:
      return ReadSet(payload, ReadNumber);
    case Type::kBinarySet:
      return ReadSet(payload, ReadBinary);
  }
  return std::nullopt;
}

}  // namespace

std::string EncodeItem(const Item& item) {
  ByteSink out;
  for (const auto& [name, value] : item) {
    AppendChunk(out, name);
    AppendValue(out, value);
  }
  return out.Finish();
}

std::string EncodeMapAttribute(std::string_view name, const Item& map) {
  ByteSink out;
  AppendChunk(out, name);
  out.Add(static_cast<char>(Type::kMap));
  AppendPayload(out, map);
  return out.Finish();
}

Result<Item> DecodeItem(std::string_view bytes) {
  std::optional<Item> item = ReadItem(bytes, 1);
  if (!item) return Fail(ErrorCode::kCorruption, "A stored item is damaged");
  return std::move(*item);
}

}  // namespace growler
