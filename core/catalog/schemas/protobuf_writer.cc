// A .proto file whose first message reads a row as `growler lake tail --json` prints it.
// It is proto2, since proto3 has no required fields and refuses names such as a_b beside aB.
#include <deque>

#include "core/catalog/metadata/names.h"
#include "core/catalog/schemas/writers.h"

namespace growler::catalog {
namespace {

std::string_view ProtobufScalarOf(std::string_view primitive) {
  if (primitive == "boolean") return "bool";
  if (primitive == "int") return "int32";
  if (primitive == "long") return "int64";
  if (primitive == "float" || primitive == "double") return primitive;
  const bool is_bytes = primitive == "binary" || primitive == "fixed" || primitive == "variant" ||
                        primitive.starts_with("geo");
  return is_bytes ? "bytes" : "string";
}

// A column's id, which steps over the numbers that the language reserves. Views may have an id 0.
Result<std::int64_t> FieldNumberOf(const Json& field) {
  constexpr std::int64_t kFirstReserved = 19'000;
  constexpr std::int64_t kReserved = 1'000;
  constexpr std::int64_t kHighest = (std::int64_t{1} << 29) - 2 - kReserved;
  const auto id = field.at("id").get<std::int64_t>();
  if (id == 0) return kHighest + kReserved + 1;
  if (id >= 1 && id <= kHighest) return id < kFirstReserved ? id : id + kReserved;
  return BadArgument("Column {} has id {}, but Protocol Buffers needs 0 to {}. Use the avro writer",
                     AsText(field.at("name")), id, kHighest);
}

// A list's element, or a map's key or value, as the field of a struct.
Json FieldOfPart(const Json& type, const std::string& part) {
  return {{"id", type.at(part + "-id")},
          {"name", part},
          {"type", type.at(part)},
          {"required", type.value(part + "-required", true)}};
}

std::string JsonNameOption(std::string_view name) {
  std::string option = " [json_name = \"";
  for (const char c : name) {
    const auto byte = static_cast<unsigned char>(c);
    option += byte < ' ' || c == '"' || c == '\\' ? fmt::format("\\{:03o}", byte) : std::string{c};
  }
  return option + "\"]";
}

class ProtobufFile {
 public:
  explicit ProtobufFile(RecordName record) : record_(std::move(record)) {}

  Result<std::string> Write(const Json& schema) {
    std::string text = fmt::format("syntax = \"proto2\";\n\npackage {};\n", record_.package);
    pending_.push_back({record_.name, schema.at("fields")});
    for (; !pending_.empty(); pending_.pop_front()) {
      const auto& [name, fields] = pending_.front();
      text += fmt::format("\nmessage {} {{\n", name);
      const std::vector<std::string> identifiers = IdentifiersOf(fields);
      for (std::size_t i = 0; i < identifiers.size(); ++i) {
        GROWLER_ASSIGN_OR_RETURN(const std::string line, LineOf(fields[i], identifiers[i]));
        text += line;
      }
      text += "}\n";
    }
    return text;
  }

 private:
  struct Message {
    std::string name;
    Json fields;
  };

  Result<std::string> LineOf(const Json& field, const std::string& identifier) {
    GROWLER_ASSIGN_OR_RETURN(const std::int64_t number, FieldNumberOf(field));
    const Json& type = field.at("type");
    const bool is_list = MemberOf(type, "type") == "list";
    const Json& inner = is_list ? type.at("element") : type;
    const char* label = field.at("required") == true ? "required" : "optional";
    if (is_list || MemberOf(type, "type") == "map") label = "repeated";

    std::string type_name(ProtobufScalarOf(PrimitiveNameOf(inner)));
    std::string comment;
    if (inner.is_object()) {
      type_name = fmt::format("{}_{}", record_.name, number);
      pending_.push_back({type_name, FieldsInside(type)});
    } else if (inner != "string" && inner != "binary" &&
               (type_name == "string" || type_name == "bytes")) {
      comment = ' ' + Dump(inner);
    }
    if (field.contains("doc")) comment += ' ' + Dump(field.at("doc"));

    const bool keeps_name = identifier.find('_') == std::string::npos;
    return fmt::format("  {} {} {} = {}{};{}{}\n", label, type_name, identifier, number,
                       keeps_name ? "" : JsonNameOption(AsText(field.at("name"))),
                       comment.empty() ? "" : "  //", comment);
  }

  // A repeated field cannot hold another directly.
  static Json FieldsInside(const Json& type) {
    if (type.at("type") == "struct") return type.at("fields");
    if (type.at("type") == "map") {
      return Json::array({FieldOfPart(type, "key"), FieldOfPart(type, "value")});
    }
    const Json& element = type.at("element");
    if (element.at("type") == "struct") return element.at("fields");
    return Json::array({FieldOfPart(type, "element")});
  }

  RecordName record_;
  std::deque<Message> pending_;
};

}  // namespace

Result<SchemaText> WriteProtobufSchema(std::string_view name, const Json& schema) {
  GROWLER_ASSIGN_OR_RETURN(std::string text, ProtobufFile(RecordNameOf(name)).Write(schema));
  return SchemaText{"PROTOBUF", std::move(text)};
}

}  // namespace growler::catalog
