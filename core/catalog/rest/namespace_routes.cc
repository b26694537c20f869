// Namespaces, and the names in them.
#include "core/catalog/rest/exchange.h"

namespace growler::catalog::rest {
namespace {

Status AdmitDefaultLocation(const Exchange& exchange, const Properties& properties) {
  const auto location = properties.find(kDefaultLocation);
  if (location == properties.end()) return {};
  return exchange.Admit({{"location", location->second}});
}

}  // namespace

Result<HttpResponse> GetNamespaces(const Exchange& exchange) {
  const Namespace parent = LevelsIn(exchange.Parameter("parent"));
  if (!parent.empty()) GROWLER_RETURN_IF_ERROR(OrMissing(parent));
  GROWLER_ASSIGN_OR_RETURN(const Paging paging, exchange.paging());
  GROWLER_ASSIGN_OR_RETURN(const Listing listing, ListNamespaces(exchange.context, parent, paging));
  std::string start = "[";
  for (const std::string& level : parent) start += Dump(level) + ',';
  return PageReply("namespaces", listing, start, "]");
}

Result<HttpResponse> PostNamespace(const Exchange& exchange) {
  GROWLER_ASSIGN_OR_RETURN(const Namespace name, TextsAt(exchange.body, kRequest, "namespace"));
  GROWLER_ASSIGN_OR_RETURN(
      const Properties properties,
      PropertiesAt(exchange.body, kRequest, "properties", Presence::kOptional));
  GROWLER_RETURN_IF_ERROR(CheckReachable(name));
  GROWLER_RETURN_IF_ERROR(AdmitDefaultLocation(exchange, properties));
  GROWLER_RETURN_IF_ERROR(CreateNamespace(exchange.context, name, properties));
  return Ok({{"namespace", name}, {"properties", properties}});
}

Result<HttpResponse> GetNamespace(const Exchange& exchange) {
  GROWLER_ASSIGN_OR_RETURN(const Namespace name, exchange.ExistingNamespace());
  GROWLER_ASSIGN_OR_RETURN(const Properties properties, LoadNamespace(exchange.context, name));
  return Ok({{"namespace", name}, {"properties", properties}});
}

Result<HttpResponse> HeadNamespace(const Exchange& exchange) {
  GROWLER_RETURN_IF_ERROR(GetNamespace(exchange));
  return NoContent({});
}

Result<HttpResponse> DeleteNamespace(const Exchange& exchange) {
  GROWLER_ASSIGN_OR_RETURN(const Namespace name, exchange.ExistingNamespace());
  return NoContent(DropNamespace(exchange.context, name));
}

Result<HttpResponse> PostProperties(const Exchange& exchange) {
  GROWLER_ASSIGN_OR_RETURN(const Namespace name, exchange.ExistingNamespace());
  PropertyChanges changes;
  GROWLER_ASSIGN_OR_RETURN(changes.set,
                           PropertiesAt(exchange.body, kRequest, "updates", Presence::kOptional));
  GROWLER_ASSIGN_OR_RETURN(changes.remove,
                           TextsAt(exchange.body, kRequest, "removals", Presence::kOptional));
  if (const Status apart = CheckChanges(changes); !apart && CheckProperties(changes.set)) {
    return Refusal(422, "UnprocessableEntityException", apart.error().message);
  }
  GROWLER_RETURN_IF_ERROR(AdmitDefaultLocation(exchange, changes.set));
  GROWLER_ASSIGN_OR_RETURN(const Properties before,
                           UpdateNamespace(exchange.context, name, changes));
  Json reply = {{"updated", Json::array()}, {"removed", Json::array()}, {"missing", Json::array()}};
  for (const auto& [key, value] : changes.set) reply["updated"].push_back(key);
  for (const std::string& key : std::set(changes.remove.begin(), changes.remove.end())) {
    reply[before.contains(key) ? "removed" : "missing"].push_back(key);
  }
  return Ok(reply);
}

Result<HttpResponse> GetRelations(const Exchange& exchange, Relation relation) {
  GROWLER_ASSIGN_OR_RETURN(const Namespace parent, exchange.ExistingNamespace());
  GROWLER_ASSIGN_OR_RETURN(const Paging paging, exchange.paging());
  GROWLER_ASSIGN_OR_RETURN(const Listing listing,
                           ListRelations(exchange.context, relation, parent, paging));
  return PageReply("identifiers", listing, R"({"namespace":)" + Dump(parent) + R"(,"name":)", "}");
}

Result<HttpResponse> HeadRelation(const Exchange& exchange, Relation relation) {
  GROWLER_ASSIGN_OR_RETURN(const TableName name, exchange.Existing(relation));
  return NoContent(CheckExists(exchange.context, relation, name));
}

Result<HttpResponse> PostRename(const Exchange& exchange, Relation relation) {
  GROWLER_ASSIGN_OR_RETURN(const TableName from, IdentifierAt(exchange.body, kRequest, "source"));
  GROWLER_ASSIGN_OR_RETURN(const TableName to,
                           IdentifierAt(exchange.body, kRequest, "destination"));
  GROWLER_RETURN_IF_ERROR(OrMissing(relation, from));
  if (!CheckName(to.parent)) {
    GROWLER_RETURN_IF_ERROR(CheckExists(exchange.context, relation, from));
    return NoSuchNamespace(to.parent);
  }
  return NoContent(Rename(exchange.context, relation, from, to));
}

}  // namespace growler::catalog::rest
