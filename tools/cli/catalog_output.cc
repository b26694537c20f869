#include "tools/cli/catalog_output.h"

#include <algorithm>

#include <fmt/core.h>

#include "core/base/check.h"
#include "core/base/text.h"
#include "core/codec/json.h"

namespace growler::cli {
namespace {

std::string PropertyLines(const Properties& properties) {
  std::string lines = properties.empty() ? "" : "Properties:\n";
  for (const auto& [key, value] : properties) {
    lines += fmt::format("  {} = {}\n", Printable(key), Printable(value));
  }
  return lines;
}

std::string ColumnLines(const std::vector<Column>& columns) {
  std::size_t width = 0;
  for (const Column& column : columns) width = std::max(width, Printable(column.name).size());
  std::string lines = "Columns:\n";
  for (const Column& column : columns) {
    lines += fmt::format("  {:{}}  {}{}\n", Printable(column.name), width, Printable(column.type),
                         column.required ? ", required" : "");
  }
  return lines;
}

}  // namespace

Output DescribeNamespace(std::string_view heading, const Namespace& name,
                         const Properties& properties) {
  return {fmt::format("{} {}\n{}", heading, Printable(ToString(name)), PropertyLines(properties)),
          Dump({{"namespace", ToString(name)}, {"properties", properties}})};
}

Output DescribeTable(std::string_view heading, const Table& table) {
  const TableMetadata& metadata = table.metadata;
  const std::string name = ToString(table.name);
  const std::string& id = table.schema_id;
  return {fmt::format(
              "{} {}\nLocation:  {}\nMetadata:  {}\nUUID:      {}\nFormat:    {}\n{}{}{}", heading,
              Printable(name), Printable(metadata.location()), Printable(table.metadata_location),
              Printable(metadata.uuid()), metadata.format_version(),
              id.empty() ? "" : fmt::format("Schema id: {}\n", Printable(id)),
              ColumnLines(metadata.schema().columns()), PropertyLines(metadata.properties())),
          fmt::format(R"({{"table":{},"metadata-location":{},{}"metadata":{}}})", Dump(name),
                      Dump(table.metadata_location),
                      id.empty() ? "" : fmt::format(R"("schema-id":{},)", Dump(id)),
                      metadata.ToJson())};
}

Result<TableMetadata> ParseShownMetadata(std::string_view text) {
  GROWLER_ASSIGN_OR_RETURN(const Json json, ParseJson(text, kMaxJsonDepth + 1));
  const bool wrapped = json.contains("metadata") && !json.contains("format-version");
  return wrapped ? TableMetadata::Parse(json.at("metadata").dump()) : TableMetadata::Parse(text);
}

Output DescribeList(const std::string& kind, const std::vector<std::string>& names) {
  std::string lines;
  for (const std::string& name : names) lines += Printable(name) + '\n';
  return {lines, Dump(Json::object({{kind, names}}))};
}

Output DescribeRename(const std::string& from, const std::string& to) {
  return {fmt::format("Renamed table {} to {}\n", Printable(from), Printable(to)),
          Dump({{"from", from}, {"to", to}})};
}

Output DescribeDrop(std::string_view kind, const std::string& name) {
  return {fmt::format("Dropped {} {}\n", kind, Printable(name)), Dump({{"dropped", name}})};
}

Output DescribeSchema(const std::string& id, const SchemaText& schema) {
  return {schema.text.ends_with('\n') ? schema.text : schema.text + '\n',
          Dump({{"id", id}, {"type", schema.type}, {"schema", schema.text}})};
}

Output DescribeSchemaHistories(const std::vector<catalog::SchemaHistory>& histories) {
  std::string lines;
  Json subjects = Json::array();
  for (const catalog::SchemaHistory& history : histories) {
    lines += fmt::format("Subject {}\n", Printable(history.subject));
    Json versions = Json::array();
    for (const SchemaVersion& version : history.versions) {
      const bool current = version.id == history.current_id && !version.dropped;
      lines += fmt::format("  version {}: id {}{}{}\n", version.number, Printable(version.id),
                           current ? ", current" : "", version.dropped ? ", dropped" : "");
      versions.push_back({{"version", version.number},
                          {"id", version.id},
                          {"current", current},
                          {"dropped", version.dropped}});
    }
    subjects.push_back({{"subject", history.subject}, {"versions", std::move(versions)}});
  }
  return {lines, Dump({{"subjects", std::move(subjects)}})};
}

std::string ErrorAsJson(const Error& error) {
  return EscapeControls(
      Dump({{"error", {{"type", std::string(NameOf(error.code))}, {"message", error.message}}}}));
}

}  // namespace growler::cli
