// Making a table's first metadata, and each next one.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/codec/json.h"
#include "growler/catalog.h"

namespace growler::catalog {

struct TablePlan {
  Json schema;
  Json partition_spec;  // Null for none.
  Json sort_order;      // Null for none.
  Properties properties;
};

// With a new UUID, and ids that are given out afresh. The property "format-version" chooses that,
// and the other reserved ones are dropped.
Result<TableMetadata> FirstMetadata(const TablePlan& plan, std::string_view location, Env& env);
// The same, but refuses reserved properties.
Result<TableMetadata> FirstMetadata(const Schema& schema, std::string_view location,
                                    const Properties& properties, Env& env);
// From an array of the REST protocol's updates, which may choose another location.
Result<TableMetadata> FirstMetadataFrom(const Json& updates, std::string_view location, Env& env);

// `changed` as it is to be stored after `base`: with the time and the log brought up to date.
Result<TableMetadata> NextMetadata(const Table& base, const TableMetadata& changed, Env& env);
// Nothing if the updates change nothing. kCommitFailed if they were made for an older base.
Result<std::optional<TableMetadata>> NextMetadataFrom(const Json& updates, const Table& base,
                                                      Env& env);

// The files in `metadata-log`, oldest first.
std::vector<std::string> EarlierLocations(const TableMetadata& metadata);
// Those that the table wants deleted once `next` has followed `base`.
std::vector<std::string> ObsoleteLocations(const TableMetadata& base, const TableMetadata& next);

}  // namespace growler::catalog
