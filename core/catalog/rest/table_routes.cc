#include <utility>

#include "core/base/digest.h"
#include "core/base/text.h"
#include "core/catalog/metadata/requirements.h"
#include "core/catalog/metadata/settings.h"
#include "core/catalog/metadata/table_document.h"
#include "core/catalog/metadata/table_versions.h"
#include "core/catalog/rest/exchange.h"

namespace growler::catalog::rest {
namespace {

const Json& HeadOf(const TableMetadata& metadata) { return TableDocument::Of(metadata).head; }

std::string EntityTagOf(const Table& table, bool only_refs) {
  const std::string state =
      fmt::format("{} {} {}", table.metadata_location,
                  HeadOf(table.metadata).at("last-updated-ms").dump(), only_refs);
  return fmt::format("\"{}\"", DigestOf(state));
}

// A staged table has no file.
HttpResponse TableReply(const Exchange& exchange, const Table& table, bool only_refs = false) {
  HttpResponse reply{.body = "{"};
  if (!table.metadata_location.empty()) {
    reply.body += fmt::format(R"("metadata-location":{},)", Dump(table.metadata_location));
    reply.headers = fmt::format("ETag: {}\r\n", EntityTagOf(table, only_refs));
  }
  if (const Properties& config = exchange.settings.table_config; !config.empty())
    reply.body += fmt::format(R"("config":{},)", Dump(config));
  reply.body += R"("metadata":)";
  const TableDocument& document = TableDocument::Of(table.metadata);
  only_refs ? document.AppendJsonOfRefs(reply.body) : document.AppendJson(reply.body);
  reply.body += '}';
  return reply;
}

Result<TableMetadata> Admitted(const Exchange& exchange, Result<TableMetadata> metadata) {
  if (metadata) GROWLER_RETURN_IF_ERROR(exchange.Admit(HeadOf(*metadata)));
  return metadata;
}

// `request` must outlive the change.
Result<TableChange> ChangeOf(const Exchange& exchange, const Json& request, TableName name) {
  for (const char* key : {"requirements", "updates"}) {
    GROWLER_RETURN_IF_ERROR(CheckMember(request, "A commit", key, JsonKind::kArray));
  }
  const Json& requirements = request.at("requirements");
  const Json& updates = request.at("updates");
  GROWLER_ASSIGN_OR_RETURN(const bool creates, RequireCreation(requirements));
  TableChange change{std::move(name)};
  if (creates) {
    GROWLER_RETURN_IF_ERROR(OrMissing(change.name.parent));
    change.create = [&](std::string_view location) {
      return Admitted(exchange, FirstMetadataFrom(updates, location, exchange.context.env));
    };
    return change;
  }
  GROWLER_RETURN_IF_ERROR(OrMissing(Relation::kTable, change.name));
  change.update = [&](const Table& base) -> Result<std::optional<TableMetadata>> {
    GROWLER_RETURN_IF_ERROR(CheckRequirements(requirements, base.metadata));
    GROWLER_ASSIGN_OR_RETURN(auto next, NextMetadataFrom(updates, base, exchange.context.env));
    if (next) GROWLER_RETURN_IF_ERROR(exchange.Admit(HeadOf(*next), HeadOf(base.metadata)));
    return next;
  };
  return change;
}

}  // namespace

Result<HttpResponse> PostTable(const Exchange& exchange) {
  const Json& body = exchange.body;
  GROWLER_ASSIGN_OR_RETURN(const TableName name, exchange.NewName());
  GROWLER_ASSIGN_OR_RETURN(const std::string requested,
                           TextAt(body, kRequest, "location", Presence::kOptional));
  GROWLER_ASSIGN_OR_RETURN(const bool staged, FlagAt(body, "stage-create"));
  TablePlan plan{MemberOf(body, "schema"), MemberOf(body, "partition-spec"),
                 MemberOf(body, "write-order")};
  GROWLER_ASSIGN_OR_RETURN(plan.properties,
                           PropertiesAt(body, kRequest, "properties", Presence::kOptional));
  const auto make = [&](std::string_view location) {
    return Admitted(exchange, FirstMetadata(plan, location, exchange.context.env));
  };
  if (!staged) {
    GROWLER_ASSIGN_OR_RETURN(const Table table,
                             CreateTable(exchange.context, name, requested, make));
    return TableReply(exchange, table);
  }
  GROWLER_ASSIGN_OR_RETURN(const std::string location, Stage(exchange.context, name, requested));
  GROWLER_ASSIGN_OR_RETURN(TableMetadata metadata, make(location));
  GROWLER_ASSIGN_OR_RETURN(const WriteSettings writes,
                           WriteSettingsOf(HeadOf(metadata), /*gzip_by_default=*/false));
  if (exchange.settings.make_folder) {
    GROWLER_RETURN_IF_ERROR(exchange.settings.make_folder(writes.folder));
  }
  return TableReply(exchange, {name, "", std::move(metadata)});
}

Result<HttpResponse> PostRegister(const Exchange& exchange) {
  GROWLER_ASSIGN_OR_RETURN(const TableName name, exchange.NewName());
  GROWLER_ASSIGN_OR_RETURN(const std::string location,
                           TextAt(exchange.body, kRequest, "metadata-location"));
  GROWLER_ASSIGN_OR_RETURN(const bool overwrite, FlagAt(exchange.body, "overwrite"));
  GROWLER_ASSIGN_OR_RETURN(const Table table,
                           RegisterTable(exchange.context, name, location,
                                         overwrite ? IfTaken::kOverwrite : IfTaken::kFail));
  return TableReply(exchange, table);
}

Result<HttpResponse> PostUnregister(const Exchange& exchange) {
  GROWLER_ASSIGN_OR_RETURN(const TableName name, exchange.Existing(Relation::kTable));
  GROWLER_ASSIGN_OR_RETURN(const Table table, UnregisterTable(exchange.context, name));
  return TableReply(exchange, table);
}

Result<HttpResponse> GetTable(const Exchange& exchange) {
  GROWLER_ASSIGN_OR_RETURN(const TableName name, exchange.Existing(Relation::kTable));
  const std::string snapshots = ToLowerAscii(exchange.Parameter("snapshots"));
  const bool only_refs = snapshots == "refs";
  if (!only_refs && !snapshots.empty() && snapshots != "all") {
    return BadArgument("snapshots must be all or refs, not {:?}", snapshots);
  }
  GROWLER_ASSIGN_OR_RETURN(const Table table, LoadTable(exchange.context, name));
  const std::string tag = EntityTagOf(table, only_refs);
  if (exchange.call.Header("If-None-Match").find(tag) == std::string_view::npos) {
    return TableReply(exchange, table, only_refs);
  }
  return HttpResponse{.status = 304, .headers = fmt::format("ETag: {}\r\n", tag)};
}

Result<HttpResponse> PostCommit(const Exchange& exchange) {
  GROWLER_ASSIGN_OR_RETURN(const TableChange change,
                           ChangeOf(exchange, exchange.body, exchange.PathName()));
  GROWLER_ASSIGN_OR_RETURN(const auto tables,
                           AsCommit(CommitTables(exchange.context, {&change, 1})));
  return TableReply(exchange, tables.front());
}

Result<HttpResponse> PostTransaction(const Exchange& exchange) {
  GROWLER_RETURN_IF_ERROR(CheckMember(exchange.body, kRequest, "table-changes", JsonKind::kArray));
  std::vector<TableChange> changes;
  for (const Json& request : exchange.body.at("table-changes")) {
    GROWLER_ASSIGN_OR_RETURN(TableName name, IdentifierAt(request, "A table change", "identifier"));
    GROWLER_ASSIGN_OR_RETURN(changes.emplace_back(), ChangeOf(exchange, request, std::move(name)));
  }
  GROWLER_RETURN_IF_ERROR(AsCommit(CommitTables(exchange.context, changes)));
  return NoContent({});
}

Result<HttpResponse> DeleteTable(const Exchange& exchange) {
  GROWLER_ASSIGN_OR_RETURN(const TableName name, exchange.Existing(Relation::kTable));
  const std::string purge = ToLowerAscii(exchange.Parameter("purgeRequested"));
  if (!purge.empty() && purge != "true" && purge != "false") {
    return BadArgument("purgeRequested must be true or false, not {:?}", purge);
  }
  GROWLER_ASSIGN_OR_RETURN(const std::string location,
                           Drop(exchange.context, Relation::kTable, name));
  if (purge != "true") return NoContent({});
  // The table is gone, so the reply cannot be an error.
  const std::vector<std::string> troubles = Purge(exchange.context, location);
  if (!troubles.empty() && exchange.context.options.warn) {
    exchange.context.options.warn(
        fmt::format("the purge of {:?} left files, for {} reasons. The first: {:?}", ToString(name),
                    troubles.size(), troubles.front()));
  }
  return NoContent({});
}

// Reports are not kept. Java reports the commits of a staged table before that exists.
Result<HttpResponse> PostMetrics(const Exchange& exchange) {
  GROWLER_ASSIGN_OR_RETURN(const std::string type, TextAt(exchange.body, kRequest, "report-type"));
  return type == "commit-report" ? HeadNamespace(exchange)
                                 : HeadRelation(exchange, Relation::kTable);
}

}  // namespace growler::catalog::rest
