// What `growler catalog` prints.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/catalog/schemas/export.h"
#include "growler/catalog.h"

namespace growler::cli {

// One result in both forms: lines for people, and an object for --json.
struct Output {
  std::string text;
  std::string json;
};

// `heading` opens the text, as in "Created table".
Output DescribeNamespace(std::string_view heading, const Namespace& name,
                         const Properties& properties);
Output DescribeTable(std::string_view heading, const Table& table);
// Reads table metadata, alone or inside the JSON of DescribeTable.
Result<TableMetadata> ParseShownMetadata(std::string_view text);
Output DescribeList(const std::string& kind, const std::vector<std::string>& names);
Output DescribeRename(const std::string& from, const std::string& to);
Output DescribeDrop(std::string_view kind, const std::string& name);
Output DescribeSchema(const std::string& id, const SchemaText& schema);
Output DescribeSchemaHistories(const std::vector<catalog::SchemaHistory>& histories);
std::string ErrorAsJson(const Error& error);

}  // namespace growler::cli
