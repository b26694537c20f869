// A view's metadata is small, so it stays plain JSON.
#pragma once

#include <optional>
#include <string_view>

#include "core/codec/json.h"
#include "growler/env.h"

namespace growler::catalog {

// Checks what Java's parser does: the shape, but not that the ids lead anywhere.
Result<Json> ParseViewMetadata(std::string_view text);
// Fails unless a parsed view has its current version, and that has its schema.
Status CheckViewUsable(const Json& view);

// `request` is the REST protocol's request to create a view.
Result<Json> FirstViewMetadata(const Json& request, std::string_view location, Env& env);
// Nothing if the updates change nothing.
Result<std::optional<Json>> NextViewMetadata(const Json& updates, const Json& base, Env& env);

}  // namespace growler::catalog
