#include "sim/workloads/catalog/java_catalog.h"

#include <algorithm>
#include <tuple>

#include "core/catalog/metadata/names.h"
#include "core/catalog/metadata/table_versions.h"
#include "core/catalog/metadata_files.h"
#include "core/catalog/rows.h"

namespace growler::sim {
namespace {

using catalog::KeyOf;
using catalog::Row;

constexpr int kSdkAttempts = 9;

bool SdkRetries(const Error& error) {
  return error.outcome_unknown() || error.code == ErrorCode::kThrottling ||
         error.code == ErrorCode::kProvisionedThroughputExceeded ||
         error.code == ErrorCode::kRequestLimitExceeded;
}

Failure NotMade() { return FailWith(ErrorCode::kTransactionConflict, "The change was not made"); }

Failure Taken() { return FailWith(ErrorCode::kAlreadyExists, "It already exists"); }

// Java catches a failed condition, and lets any other error through.
template <typename T>
Status UnlessRefused(const Result<T>& reply, const Failure& refusal) {
  if (reply) return {};
  return reply.error().code == ErrorCode::kConditionalCheckFailed ? refusal
                                                                  : Failure(reply.error());
}

DeleteItemRequest RemoveIfUnchanged(const Row& row) {
  return {.key = row.key, .condition = "v = :v", .values = {{":v", row.Text("v")}}};
}

UpdateItemRequest SetIfUnchanged(const Row& row, const Properties& properties, Env& env) {
  UpdateItemRequest update{.key = row.key, .update = "SET ", .condition = "v = :v"};
  update.values = {{":v", row.Text("v")},
                   {":uat", env.Now().time_since_epoch().count()},
                   {":uv", env.NewUuid()}};
  for (const auto& [name, value] : catalog::ToAttributes(properties)) {
    const std::size_t number = update.names.size();
    update.names.emplace(fmt::format("#k{}", number), name);
    update.values.Set(fmt::format(":v{}", number), value);
    *update.update += fmt::format("#k{0} = :v{0}, ", number);
  }
  *update.update += "updated_at = :uat, v = :uv";
  return update;
}

}  // namespace

bool JavaCatalog::Supports(const Operation& operation) {
  const auto& [verb, name, argument] = operation;
  switch (verb) {
    case Verb::kListNamespaces:
      return name.empty();
    case Verb::kCreateNamespace:
    case Verb::kLoadNamespace:
    case Verb::kUpdateNamespace:
    case Verb::kDropNamespace:
    case Verb::kListTables:
      return ParentOf(name).empty() && argument.empty();
    default:
      return true;
  }
}

template <typename Typed>
Result<typename Typed::Response> JavaCatalog::Send(Typed request) {
  if constexpr (requires { request.table; }) request.table = options_.dynamo_table;
  const Request sent = std::move(request);
  for (int attempt = 1;; ++attempt) {
    Result<Response> reply = actor_->dynamo().Call(sent);
    resent_ = attempt > 1;
    if (reply) return std::get<typename Typed::Response>(std::move(*reply));
    if (attempt == kSdkAttempts || !SdkRetries(reply.error())) return Failure(reply.error());
  }
}

Result<std::optional<Item>> JavaCatalog::Get(Item key) {
  GROWLER_ASSIGN_OR_RETURN(GetItemResponse found,
                           Send(GetItemRequest{.key = std::move(key), .consistent_read = true}));
  return std::move(found.item);
}

Status JavaCatalog::CreateNamespace(const Namespace& name, const Properties& properties) {
  return UnlessRefused(
      Send(catalog::Insert(KeyOf(name), catalog::ToAttributes(properties), actor_->env())),
      Taken());
}

Result<std::vector<Namespace>> JavaCatalog::ListNamespaces(const Namespace& parent) {
  GROWLER_ASSIGN_OR_RETURN(const Page page, Send(catalog::NamespacesBelow(parent)));
  std::vector<Namespace> names;
  names.reserve(page.items.size());
  for (const Item& key : page.items) names.push_back(catalog::SplitLevels(catalog::NameAt(key)));
  return names;
}

Result<Properties> JavaCatalog::LoadNamespace(const Namespace& name) {
  Row row{KeyOf(name)};
  GROWLER_ASSIGN_OR_RETURN(row.item, Get(row.key));
  if (!row.exists()) return catalog::NoSuchNamespace(name);
  return PropertiesOf(row);
}

Result<Properties> JavaCatalog::UpdateNamespace(const Namespace& name,
                                                const PropertyChanges& changes) {
  Row row{KeyOf(name)};
  GROWLER_ASSIGN_OR_RETURN(row.item, Get(row.key));
  if (!row.exists()) return catalog::NoSuchNamespace(name);
  GROWLER_RETURN_IF_ERROR(
      UnlessRefused(Send(SetIfUnchanged(row, changes.set, actor_->env())), NotMade()));
  Properties after = changes.set;
  after.merge(PropertiesOf(row));
  return after;
}

Status JavaCatalog::DropNamespace(const Namespace& name) {
  GROWLER_ASSIGN_OR_RETURN(const std::vector<TableName> tables, ListTables(name));
  if (!tables.empty()) return FailWith(ErrorCode::kNamespaceNotEmpty, "It is not empty");
  return UnlessRefused(
      Send(DeleteItemRequest{.key = KeyOf(name), .condition = "attribute_exists(namespace)"}),
      catalog::NoSuchNamespace(name));
}

Status JavaCatalog::RequireAbsent(const TableName& name) {
  GROWLER_ASSIGN_OR_RETURN(const std::optional<Item> item, Get(KeyOf(name)));
  if (item) return Taken();
  return {};
}

Status JavaCatalog::CreateTable(const TableName& name, const Schema& schema,
                                const CreateTableOptions& options) {
  GROWLER_RETURN_IF_ERROR(RequireAbsent(name));
  GROWLER_RETURN_IF_ERROR(LoadNamespace(name.parent));
  const std::string folder =
      fmt::format("{}/{}.db/{}", options_.warehouse, ToString(name.parent), name.name);
  GROWLER_ASSIGN_OR_RETURN(
      const TableMetadata metadata,
      catalog::FirstMetadata(schema, folder, options.properties, actor_->env()));
  GROWLER_ASSIGN_OR_RETURN(const std::string location, WriteFile(metadata, ""));
  const Status status = Commit(name, "", location);
  return !status && status.error().code == ErrorCode::kTransactionConflict ? Taken() : status;
}

Status JavaCatalog::RegisterTable(const TableName& name, const std::string& metadata_location) {
  GROWLER_RETURN_IF_ERROR(RequireAbsent(name));
  GROWLER_RETURN_IF_ERROR(catalog::ReadMetadata(context(), metadata_location));
  GROWLER_RETURN_IF_ERROR(RequireAbsent(name));
  return Commit(name, "", metadata_location);
}

Result<std::vector<TableName>> JavaCatalog::ListTables(const Namespace& parent) {
  GROWLER_ASSIGN_OR_RETURN(const Page page,
                           Send(QueryRequest{.index = "namespace-identifier",
                                             .key_condition = "namespace = :ns",
                                             .values = {{":ns", ToString(parent)}}}));
  std::vector<TableName> names;
  for (const Item& key : page.items) {
    if (key == KeyOf(parent)) continue;
    names.push_back({parent, catalog::SplitLevels(catalog::NameAt(key)).back()});
  }
  return names;
}

Result<Table> JavaCatalog::LoadTable(const TableName& name) {
  Row row{KeyOf(name)};
  GROWLER_ASSIGN_OR_RETURN(row.item, Get(row.key));
  if (!row.exists()) return catalog::NoSuchTable(name);
  const std::string location = PointerOf(row).location;
  GROWLER_ASSIGN_OR_RETURN(TableMetadata metadata, catalog::ReadMetadata(context(), location));
  return Table{name, location, std::move(metadata)};
}

Status JavaCatalog::CommitTable(const Table& base, const TableMetadata& metadata) {
  GROWLER_ASSIGN_OR_RETURN(const TableMetadata next,
                           catalog::NextMetadata(base, metadata, actor_->env()));
  GROWLER_ASSIGN_OR_RETURN(const std::string location, WriteFile(next, base.metadata_location));
  return Commit(base.name, base.metadata_location, location);
}

Result<std::string> JavaCatalog::WriteFile(const TableMetadata& metadata, const std::string& base) {
  const catalog::CatalogContext own_site = context();
  catalog::PendingMetadataFile draft(own_site);
  GROWLER_RETURN_IF_ERROR(draft.Write(metadata, base));
  return draft.location();
}

// DynamoDbTableOperations.doCommit, from where the file is written.
Status JavaCatalog::Commit(const TableName& name, const std::string& base,
                           const std::string& location) {
  const Status status = Persist(name, base, location);
  if (status) return {};
  const bool stale = status.error().code == ErrorCode::kCommitFailed;
  const bool refused = status.error().code == ErrorCode::kConditionalCheckFailed;
  if (stale || (refused && !resent_)) {
    std::ignore = actor_->files().Delete(location);
    return NotMade();
  }
  if (HasLanded(name, location)) return {};
  return refused ? NotMade() : FailWith(ErrorCode::kOutcomeUnknown, "The commit state is unknown");
}

Status JavaCatalog::Persist(const TableName& name, const std::string& base,
                            const std::string& location) {
  Row row{KeyOf(name)};
  GROWLER_ASSIGN_OR_RETURN(row.item, Get(row.key));
  if (const std::string current = PointerOf(row).location; current != base) {
    return catalog::StaleBase(name, base, current);
  }
  if (!row.exists()) {
    GROWLER_RETURN_IF_ERROR(Send(
        catalog::Insert(row.key, catalog::NewTableAttributes(location, "", {}), actor_->env())));
    return {};
  }
  Properties properties = PropertiesOf(row);
  properties["metadata_location"] = location;
  properties["previous_metadata_location"] = base;
  GROWLER_RETURN_IF_ERROR(Send(SetIfUnchanged(row, properties, actor_->env())));
  return {};
}

bool JavaCatalog::HasLanded(const TableName& name, const std::string& location) {
  constexpr int kStatusChecks = 4;
  for (int check = 0; check < kStatusChecks; ++check) {
    if (const Result<Table> table = LoadTable(name)) {
      return table->metadata_location == location ||
             std::ranges::count(catalog::EarlierLocations(table->metadata), location) > 0;
    }
  }
  return false;
}

Status JavaCatalog::RenameTable(const TableName& from, const TableName& to) {
  Row source{KeyOf(from)};
  GROWLER_ASSIGN_OR_RETURN(source.item, Get(source.key));
  if (!source.exists()) return catalog::NoSuchTable(from);
  GROWLER_RETURN_IF_ERROR(RequireAbsent(to));
  DeleteItemRequest remove = RemoveIfUnchanged(source);
  PutItemRequest put = catalog::Insert(KeyOf(to), PropertyAttributesOf(source), actor_->env());
  remove.table = put.table = options_.dynamo_table;
  GROWLER_RETURN_IF_ERROR(
      Send(TransactWriteItemsRequest{.actions = {remove, put}, .token = actor_->env().NewUuid()}));
  return {};
}

Status JavaCatalog::DropTable(const TableName& name) {
  Row row{KeyOf(name)};
  GROWLER_ASSIGN_OR_RETURN(row.item, Get(row.key));
  if (!row.exists()) return catalog::NoSuchTable(name);
  return UnlessRefused(Send(RemoveIfUnchanged(row)), NotMade());
}

}  // namespace growler::sim
