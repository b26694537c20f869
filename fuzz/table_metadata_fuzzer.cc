// Reads the input as everything that the catalog parses. Whatever is accepted must still be
// readable after the catalog has written it.
#include <cstddef>
#include <cstdint>

#include "core/catalog/metadata.h"
#include "core/catalog/metadata_files.h"
#include "core/catalog/rows.h"
#include "core/model/check.h"
#include "store/memory_files.h"
#include "store/seeded_env.h"

namespace growler::catalog {
namespace {

void CheckReadsBack(const TableMetadata& metadata) {
  const Result<TableMetadata> again = TableMetadata::Parse(metadata.ToJson());
  GROWLER_CHECK(again.has_value());
  GROWLER_CHECK(again->uuid() == metadata.uuid() && again->location() == metadata.location());
  GROWLER_CHECK(again->properties() == metadata.properties());
  GROWLER_CHECK(again->schema().columns() == metadata.schema().columns());
}

void TryAsMetadata(std::string_view input, const std::string& location, Env& env) {
  MemoryFiles files;
  GROWLER_CHECK(files.Create(location, input).has_value());
  const Result<TableMetadata> metadata = ReadMetadata(files, location);
  if (!metadata) return;
  const TableMetadata changed = metadata->WithProperties({.set = {{"a", "b"}}}).value();
  if (const auto next = NextMetadata({{}, location, *metadata}, changed, env)) {
    GROWLER_CHECK(EarlierLocations(*next).back() == location);
    CheckReadsBack(*next);
  }
}

void TryAsSchema(const Result<Schema>& schema, Env& env) {
  if (!schema) return;
  if (const auto first = FirstMetadata(*schema, "/t", {}, env)) CheckReadsBack(*first);
}

void TryAsBookkeeping(std::string_view input) {
  const Row parent{.item = Item{{"marker", input}, {"departures", input}}};
  GROWLER_CHECK(MarkedChild(parent).has_value() == (input.find("..") != std::string_view::npos));
  GROWLER_CHECK(Departures(parent).empty() == input.empty());
}

}  // namespace
}  // namespace growler::catalog

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's own name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace growler;
  const std::string input(reinterpret_cast<const char*>(data), size);
  SeededEnv env(0);
  catalog::TryAsMetadata(input, "/1-a.metadata.json", env);
  catalog::TryAsMetadata(input, "/1-a.gz.metadata.json", env);
  catalog::TryAsSchema(Schema::Parse(input), env);
  catalog::TryAsSchema(Schema::Of({{"column", input}}), env);
  catalog::TryAsBookkeeping(input);
  return 0;
}
