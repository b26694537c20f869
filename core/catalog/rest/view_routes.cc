#include "core/catalog/metadata/requirements.h"
#include "core/catalog/metadata/view_metadata.h"
#include "core/catalog/rest/exchange.h"

namespace growler::catalog::rest {
namespace {

Result<HttpResponse> ViewReply(const Result<View>& view) {
  if (!view) return Failure(view.error());
  return Ok({{"metadata-location", view->metadata_location}, {"metadata", view->metadata}});
}

}  // namespace

Result<HttpResponse> PostView(const Exchange& exchange) {
  GROWLER_ASSIGN_OR_RETURN(const TableName name, exchange.NewName());
  GROWLER_ASSIGN_OR_RETURN(const std::string requested,
                           TextAt(exchange.body, kRequest, "location", Presence::kOptional));
  const auto make = [&](std::string_view location) -> Result<Json> {
    Result<Json> view = FirstViewMetadata(exchange.body, location, exchange.context.env);
    if (view) GROWLER_RETURN_IF_ERROR(exchange.Admit(*view));
    return view;
  };
  return ViewReply(CreateView(exchange.context, name, requested, make));
}

Result<HttpResponse> PostRegisterView(const Exchange& exchange) {
  GROWLER_ASSIGN_OR_RETURN(const TableName name, exchange.NewName());
  GROWLER_ASSIGN_OR_RETURN(const std::string location,
                           TextAt(exchange.body, kRequest, "metadata-location"));
  return ViewReply(RegisterView(exchange.context, name, location));
}

Result<HttpResponse> GetView(const Exchange& exchange) {
  GROWLER_ASSIGN_OR_RETURN(const TableName name, exchange.Existing(Relation::kView));
  return ViewReply(LoadView(exchange.context, name));
}

Result<HttpResponse> PostViewCommit(const Exchange& exchange) {
  const Json& body = exchange.body;
  GROWLER_ASSIGN_OR_RETURN(const TableName name, exchange.Existing(Relation::kView));
  GROWLER_RETURN_IF_ERROR(CheckMember(body, kRequest, "updates", JsonKind::kArray));
  GROWLER_RETURN_IF_ERROR(
      CheckMember(body, kRequest, "requirements", JsonKind::kArray, Presence::kOptional));
  const auto update = [&](const Json& base) -> Result<std::optional<Json>> {
    GROWLER_RETURN_IF_ERROR(CheckViewRequirements(MemberOf(body, "requirements"), base));
    Result<std::optional<Json>> next =
        NextViewMetadata(body.at("updates"), base, exchange.context.env);
    if (next && *next) GROWLER_RETURN_IF_ERROR(exchange.Admit(**next, base));
    return next;
  };
  return ViewReply(AsCommit(CommitView(exchange.context, name, update)));
}

Result<HttpResponse> DeleteView(const Exchange& exchange) {
  GROWLER_ASSIGN_OR_RETURN(const TableName name, exchange.Existing(Relation::kView));
  GROWLER_RETURN_IF_ERROR(Drop(exchange.context, Relation::kView, name));
  return NoContent({});
}

}  // namespace growler::catalog::rest
