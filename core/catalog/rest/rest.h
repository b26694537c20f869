// Iceberg's REST catalog protocol, without the sockets. docs/reference/rest.md describes it.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "core/catalog/catalog_context.h"
#include "core/codec/http.h"

namespace growler::catalog::rest {

inline constexpr std::string_view kPathPrefix = "/v1/";

struct Settings {
  Properties client_defaults;  // What /v1/config tells clients.
  Properties table_config;     // What each table that is loaded tells them.
  // Refuses a place where a table or a view may not be. Unset admits all.
  std::function<Status(std::string_view location)> admit;
  // Makes the folder for a staged table's manifests, which DuckDB expects to find. May be unset.
  std::function<Status(const std::string& folder)> make_folder;
};

// A reply's body is JSON, or nothing, and it has no Content-Type yet.
// Creates the catalog's DynamoDB tables if they turn out to be missing. Safe to call from several
// threads.
HttpResponse Answer(const CatalogContext& context, const Settings& settings,
                    const HttpRequest& call);

// Whether the request is for a route that Growler serves.
bool HasRoute(std::string_view method, std::string_view target);

// An error in the protocol's form.
HttpResponse Refusal(int status, std::string_view type, std::string_view message);
HttpResponse Refusal(const Error& error);

}  // namespace growler::catalog::rest
