// The schema writers that are built in. Each takes a checked schema.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/codec/json.h"
#include "growler/schema_registry.h"

namespace growler::catalog {

Result<SchemaText> WriteProtobufSchema(std::string_view name, const Json& schema);
Result<SchemaText> WriteAvroSchema(std::string_view name, const Json& schema);

// The FileDescriptorProto of what WriteProtobufSchema wrote, which Confluent's deserializers ask
// for.
Result<std::string> ProtobufDescriptorOf(std::string_view text);

// Both languages have only names of ASCII letters, digits and '_'.
struct RecordName {
  std::string package;  // Dotted.
  std::string name;     // With a capital, which no keyword has.
};

RecordName RecordNameOf(std::string_view dotted);
// One for each field, and no two alike. A name that is lawful stays as it is.
std::vector<std::string> IdentifiersOf(const Json& fields);

// "decimal" for "decimal(9, 2)". Empty for a nested type.
std::string_view PrimitiveNameOf(const Json& type);

}  // namespace growler::catalog
