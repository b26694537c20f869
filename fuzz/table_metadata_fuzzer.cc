// An input is read as a table's or a view's metadata, plain or gzipped, as a schema and as a
// column's type. Whatever is accepted must still be readable after the catalog has written it.

#include <string>

#include "core/base/check.h"
#include "core/catalog/metadata/table_versions.h"
#include "core/catalog/metadata/view_metadata.h"
#include "core/codec/compression.h"
#include "fuzz/support/target.h"
#include "store/seeded_env.h"

namespace growler::fuzz {
namespace {

using namespace catalog;

Json SetProperty() { return Json::parse(R"([{"action":"set-properties","updates":{"a":"b"}}])"); }

void CheckReadsBack(const TableMetadata& metadata) {
  const Result<TableMetadata> again = TableMetadata::Parse(metadata.ToJson());
  GROWLER_CHECK(again && again->ToJson() == metadata.ToJson());
  GROWLER_CHECK(again->uuid() == metadata.uuid() && again->location() == metadata.location());
  GROWLER_CHECK(again->properties() == metadata.properties());
  GROWLER_CHECK(again->schema().columns() == metadata.schema().columns());
}

void TryAsTable(std::string_view input, Env& env) {
  const std::string location = "/1-a.metadata.json";
  const Result<TableMetadata> metadata = TableMetadata::Parse(input);
  if (!metadata) return;
  const TableMetadata changed = metadata->WithProperties({.set = {{"a", "b"}}}).value();
  if (const auto next = NextMetadata({{}, location, *metadata}, changed, env)) {
    GROWLER_CHECK(EarlierLocations(*next).back() == location);
    CheckReadsBack(*next);
  }
  const auto updated = NextMetadataFrom(SetProperty(), {{}, location, *metadata}, env);
  if (updated) CheckReadsBack(updated->value());
}

void TryAsView(std::string_view input, Env& env) {
  const Result<Json> view = ParseViewMetadata(input);
  if (!view) return;
  if (const auto next = NextViewMetadata(SetProperty(), *view, env)) {
    GROWLER_CHECK(ParseViewMetadata(next->value().dump()).has_value());
  }
}

void TryAsSchema(const Result<Schema>& schema, Env& env) {
  if (!schema) return;
  if (const auto first = FirstMetadata(*schema, "/t", {}, env)) CheckReadsBack(*first);
}

}  // namespace

void Try(std::string_view input) {
  SeededEnv env(0);
  const std::string text = Gunzip(input).value_or(std::string(input));
  TryAsTable(text, env);
  TryAsView(text, env);
  TryAsSchema(Schema::Parse(input), env);
  TryAsSchema(Schema::Of({{"column", std::string(input)}}), env);
}

}  // namespace growler::fuzz
