// Reading what Hudi's completed instants did, from either timeline in either layout.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/codec/json.h"
#include "core/lake/rows/row_format.h"

namespace growler::lake {

struct HudiRecord {
  std::string time;
  std::string action;
  // Hudi's own members, but only those that the figures need.
  Json metadata;
};

// Commits, and the rollbacks and restores that undo them.
bool AffectsStats(std::string_view action);

// A completed instant's file: JSON, Avro or empty.
Result<Json> ParseHudiMetadata(std::string_view bytes);
// These two add what comes before any damage.
// Layout 1: a log of Avro blocks.
Status ParseHudiArchive(std::string_view bytes, std::vector<HudiRecord>& records);
// Layout 2: Parquet.
Status ParseHudiHistory(std::string_view bytes, RowFormat& parquet,
                        std::vector<HudiRecord>& records);

}  // namespace growler::lake
