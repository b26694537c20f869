// Reads back the lines that protobuf_writer.cc writes, and nothing else.
#include <algorithm>
#include <array>

#include "core/base/parse_number.h"
#include "core/base/text.h"
#include "core/catalog/metadata/names.h"
#include "core/catalog/schemas/writers.h"

namespace growler::catalog {
namespace {

// A message in the wire format. The numbers below are those of descriptor.proto.
class WireMessage {
 public:
  WireMessage& Number(std::uint64_t field, std::uint64_t value) {
    Varint(field << 3U);
    Varint(value);
    return *this;
  }

  WireMessage& Bytes(std::uint64_t field, std::string_view value) {
    Varint(field << 3U | 2U);
    Varint(value.size());
    bytes += value;
    return *this;
  }

  std::string bytes;

 private:
  void Varint(std::uint64_t value) {
    for (; value >= 0x80; value >>= 7U) bytes += static_cast<char>(value | 0x80U);
    bytes += static_cast<char>(value);
  }
};

// From such as: optional int32 a_b = 2 [json_name = "a_b"];
std::string FieldDescriptorOf(std::string_view line, std::string_view package) {
  constexpr auto kLabels =
      std::to_array<std::string_view>({"", "optional", "required", "repeated"});
  constexpr auto kTypes = std::to_array<std::string_view>(
      {"", "double", "float", "int64", "", "int32", "", "", "bool", "string", "", "", "bytes"});
  constexpr std::uint64_t kMessageType = 11;
  const auto* label = std::ranges::find(kLabels, TakeUntil(" ", line));
  const std::string_view type = TakeUntil(" ", line);
  WireMessage field;
  field.Bytes(1, TakeUntil(" = ", line));
  // The text is the writer's own. If it is damaged, every reader refuses the field number 0.
  const auto number = ParseNumber<std::uint32_t>(line.substr(0, line.find_first_of(" ;")));
  field.Number(3, number.value_or(0)).Number(4, label - kLabels.begin());
  if (const auto* scalar = std::ranges::find(kTypes, type); scalar != kTypes.end()) {
    field.Number(5, scalar - kTypes.begin());
  } else {
    field.Number(5, kMessageType).Bytes(6, fmt::format(".{}.{}", package, type));
  }
  if (TakeUntil("\"", line).ends_with("[json_name = ")) {
    std::string_view escaped = TakeUntil("\"", line);
    std::string name(TakeUntil("\\", escaped));
    while (escaped.size() >= 3) {
      name += static_cast<char>(ParseNumber<std::uint8_t>(escaped.substr(0, 3), 8).value_or('?'));
      escaped.remove_prefix(3);
      name += TakeUntil("\\", escaped);
    }
    field.Bytes(10, name);
  }
  return field.bytes;
}

}  // namespace

Result<std::string> ProtobufDescriptorOf(std::string_view text) {
  Failure foreign = BadArgument("Only the schemas of the protobuf writer can be serialized");
  if (TakeUntil("package ", text) != "syntax = \"proto2\";\n\n") return foreign;
  const std::string_view package = TakeUntil(";\n", text);
  WireMessage file;
  file.Bytes(1, "default").Bytes(2, package);
  WireMessage message;
  while (!text.empty()) {
    const std::string_view line = TakeUntil("\n", text);
    if (line.starts_with("message ") && line.ends_with(" {")) {
      message = WireMessage().Bytes(1, line.substr(8, line.size() - 10));
    } else if (line.starts_with("  optional ") || line.starts_with("  re")) {
      message.Bytes(2, FieldDescriptorOf(line.substr(2), package));
    } else if (line == "}") {
      file.Bytes(4, message.bytes);
    } else if (!line.empty()) {
      return foreign;
    }
  }
  return file.bytes;
}

}  // namespace growler::catalog
