// One user of the simulated lake table.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/catalog/metadata_cache.h"
#include "core/lake/ingest.h"
#include "core/lake/tail.h"
#include "sim/workloads/lake/plain_format.h"

namespace growler::sim {

class LakeClient {
 public:
  LakeClient(Dynamo& dynamo, Files& files, Env& env, CatalogOptions options = {})
      : options_(std::move(options)),
        lake_{{dynamo, files, env, options_, &cache_}, format_, {{"db"}, "t"}} {
    options_.warehouse = "sim://lake";
  }

  [[nodiscard]] const lake::LakeContext& lake() const { return lake_; }

  // From Debezium's lines.
  Status Ingest(std::string_view feed, const lake::IngestOptions& options);
  // Adds each change that it gives, as in "+I id=1;v=a;".
  static Status Poll(lake::Tail& tail, std::vector<std::string>& changes);
  // Sorted. They are read as an engine would, without the indexes.
  Result<std::vector<std::string>> LiveRows();

 private:
  CatalogOptions options_;
  catalog::MetadataCache cache_;
  PlainFormat format_;
  lake::LakeContext lake_;
};

lake::IngestOptions SimulatedIngest(bool exports = false);

// The values that are not null, by name, as in "id=1;v=a;".
std::string TextOfRow(std::string_view row, std::span<const lake::Field> fields);

}  // namespace growler::sim
