#pragma once

#include <string>
#include <vector>

#include "tools/diff/endpoint.h"

namespace growler::diff {

inline constexpr const char* kNames = "ExpressionAttributeNames";
inline constexpr const char* kValues = "ExpressionAttributeValues";

// Words, placeholders, operators and punctuation, each with the spaces that follow it.
std::vector<std::string> TokensOf(const std::string& expression);

// The placeholders in the expressions of one request, or of one action of a transaction.
std::vector<std::string> PlaceholdersIn(const Json& request);

// From `json` and from every request within it.
void DropUnusedPlaceholders(Json& json);

}  // namespace growler::diff
