#include "tools/transfer/dry_run_table.h"

#include <utility>

#include "core/base/check.h"

namespace growler::transfer {
namespace {

std::vector<IndexDefinition> DefinitionsOf(const std::vector<IndexDescription>& indexes) {
  std::vector<IndexDefinition> definitions;
  definitions.reserve(indexes.size());
  for (const IndexDescription& index : indexes) {
    definitions.push_back({index.name, index.key_schema, index.projection});
  }
  return definitions;
}

}  // namespace

Result<std::unique_ptr<DryRunTable>> DryRunTable::Of(const TableDescription& table, Env& env) {
  CreateTableRequest twin{.table = table.name,
                          .attributes = table.attributes,
                          .key_schema = table.key_schema,
                          .global_indexes = DefinitionsOf(table.global_indexes),
                          .local_indexes = DefinitionsOf(table.local_indexes),
                          .billing_mode = BillingMode::kPayPerRequest};
  for (const VectorIndexDescription& index : table.vector_indexes) {
    twin.vector_indexes.push_back(index.definition);
  }
  std::unique_ptr<DryRunTable> dry_run(new DryRunTable());
  dry_run->table_ = table.name;
  GROWLER_ASSIGN_OR_RETURN(dry_run->engine_, engine::Engine::Open(dry_run->storage_, env));
  if (const auto created = dry_run->engine_->CreateTable(std::move(twin)); !created) {
    return Fail(created.error().code, "Cannot check items against the definition of {}: {}",
                table.name, created.error().message);
  }
  return dry_run;
}

Status DryRunTable::Put(Item item) {
  GROWLER_RETURN_IF_ERROR(
      engine_->PlanOn(storage_, PutItemRequest{.table = table_, .item = std::move(item)}).reply);
  return {};
}

}  // namespace growler::transfer
