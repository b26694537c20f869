// The REST catalog's requests and contents in words that are the same in any run.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/runtime/log.h"

namespace growler::race {

// No DynamoDB table can have this name.
inline constexpr const char* kCatalogRows = "REST catalog";
inline constexpr const char* kCatalogRowKey = "name";

// What a request's body asks for, as in " add-snapshot if assert-table-uuid". May be empty.
std::string GistOfBody(std::string_view body);
// The type in an error's body.
std::string TypeOfError(std::string_view body);

// A row for each namespace, table and view. `get` gives the body of a GET of that target.
std::vector<sim::DetailedLog::Row> CatalogRows(
    const std::function<std::string(const std::string& target)>& get);

}  // namespace growler::race
