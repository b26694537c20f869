// Reading what Hudi's completed instants did, from either timeline in either layout.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/catalog/metadata/json.h"
#include "core/lake/row_format.h"

namespace growler::lake {

struct HudiRecord {
  std::string time;
  std::string action;
  // Hudi's own members, but only those that the figures need.
  catalog::Json metadata;
};

// Commits, and the rollbacks and restores that undo them.
bool AffectsFigures(std::string_view action);

// A completed instant's file: JSON, Avro or empty.
Result<catalog::Json> ParseHudiMetadata(std::string_view bytes);
// Layout 1: a log of Avro blocks.
Result<std::vector<HudiRecord>> ParseHudiArchive(std::string_view bytes);
// Layout 2: Parquet.
Result<std::vector<HudiRecord>> ParseHudiHistory(std::string_view bytes, RowFormat& parquet);

}  // namespace growler::lake
