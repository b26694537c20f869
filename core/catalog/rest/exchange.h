// One request as the routes see it, and the routes.
#pragma once

#include <string>
#include <string_view>

#include "core/catalog/operations.h"
#include "core/catalog/rest/rest.h"
#include "core/catalog/rest/target.h"
#include "core/codec/url.h"

namespace growler::catalog::rest {

inline constexpr std::string_view kRequest = "The request";

struct Exchange {
  const CatalogContext& context;
  const Settings& settings;
  const HttpRequest& call;
  Target target;
  Json body;  // An object, for a POST.

  // These two are from the path. Nothing has a name that could not be created, so such a one gives
  // the error for a missing one.
  [[nodiscard]] Result<Namespace> ExistingNamespace() const;
  [[nodiscard]] Result<TableName> Existing(Relation relation) const;
  // The path's namespace, and the body's name.
  [[nodiscard]] Result<TableName> NewName() const;
  [[nodiscard]] TableName PathName() const;

  // Empty if it is absent.
  [[nodiscard]] std::string Parameter(std::string_view name) const;
  [[nodiscard]] Result<Paging> paging() const;

  // Checks the places that new metadata gives a table or a view, unless `base` had them too.
  [[nodiscard]] Status Admit(const Json& metadata, const Json& base = nullptr) const;
};

Result<Namespace> OrMissing(Namespace name);
Result<TableName> OrMissing(Relation relation, TableName name);
// Fails for a level that no path could name.
Status CheckReachable(const Namespace& name);
Result<TableName> IdentifierAt(const Json& object, std::string_view owner, const char* key);
Result<bool> FlagAt(const Json& object, const char* key);

// A commit that lost every race is a conflict, which clients know how to retry.
template <typename T>
Result<T> AsCommit(Result<T> result) {
  if (!result && result.error().code == ErrorCode::kTransactionConflict) {
    result.error().code = ErrorCode::kCommitFailed;
  }
  return result;
}

HttpResponse Ok(const Json& body);
Result<HttpResponse> NoContent(const Status& status);
// `entry_start` is the JSON before each name, and `entry_end` that after it.
HttpResponse PageReply(std::string_view key, const Listing& listing, std::string_view entry_start,
                       std::string_view entry_end);

using Handler = Result<HttpResponse>(const Exchange& exchange);

// namespace_routes.cc
Handler GetNamespaces, PostNamespace, GetNamespace, HeadNamespace, DeleteNamespace, PostProperties;
// These serve tables and views alike.
Result<HttpResponse> GetRelations(const Exchange& exchange, Relation relation);
Result<HttpResponse> HeadRelation(const Exchange& exchange, Relation relation);
Result<HttpResponse> PostRename(const Exchange& exchange, Relation relation);

// table_routes.cc
Handler PostTable, PostRegister, PostUnregister, GetTable, PostCommit, PostTransaction, DeleteTable,
    PostMetrics;

// view_routes.cc
Handler PostView, PostRegisterView, GetView, PostViewCommit, DeleteView;

}  // namespace growler::catalog::rest
