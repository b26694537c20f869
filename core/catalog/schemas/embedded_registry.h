#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/catalog/client.h"
#include "growler/schema_registry.h"

namespace growler::catalog {

// The default registry, in the catalog's second DynamoDB table. docs/internals/formats.md has its
// items.
//
// An id is a number, as Confluent's are, and then '-' and the user's version if there is one. The
// number alone resolves too. As with Confluent, a schema has one id, whatever its subject.
class EmbeddedRegistry final : public SchemaRegistry {
 public:
  using Histories = std::map<std::string, std::vector<SchemaVersion>>;

  explicit EmbeddedRegistry(const CatalogContext& context) : context_(context), client_(context) {}

  [[nodiscard]] std::string name() const override { return "embedded"; }
  Result<std::string> Export(const std::string& subject, const SchemaText& schema,
                             const std::string& version) override;
  Status ReportDrop(const std::string& subject) override;
  Result<SchemaText> Find(const std::string& id) override;
  Result<std::vector<SchemaVersion>> History(const std::string& subject) override;
  Result<std::vector<std::string>> Subjects() override;

  Result<Histories> AllHistories();

 private:
  Result<std::string> TryExport(const std::string& subject, const SchemaText& schema,
                                const std::string& version);

  const CatalogContext& context_;
  Client client_;
};

// The 7 of the ids "7" and "7-v2". For text of another form it is 0, which no schema has.
std::int64_t NumberOfSchemaId(std::string_view id);

}  // namespace growler::catalog
