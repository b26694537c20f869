// The reads of Confluent's Schema Registry, on the embedded registry. docs/reference/schemas.md
// lists them.
#pragma once

#include <string_view>

#include "core/catalog/rest/rest.h"

namespace growler::catalog::rest {

inline constexpr std::string_view kRegistryContentType = "application/vnd.schemaregistry.v1+json";

bool IsRegistryTarget(std::string_view target);
// Safe to call from several threads.
HttpResponse AnswerForRegistry(const CatalogContext& context, const HttpRequest& call);
// `code` is a status, or Confluent's code that begins with one.
HttpResponse RegistryRefusal(int code, std::string_view message);

}  // namespace growler::catalog::rest
