// Writing Iceberg's manifests and their list, in format version 2. Avro's C library drops the field
// ids by which they are read.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "core/lake/table/snapshot_state.h"

namespace growler::lake {

struct SnapshotNumbers {
  std::int64_t id = 0;
  std::int64_t sequence_number = 0;
  std::optional<std::int64_t> parent_id;
  std::int64_t schema_id = 0;
};

// How many files, rows and bytes.
struct Amount {
  std::int64_t files = 0;
  std::int64_t rows = 0;
  std::int64_t size = 0;
};

// Of all data files, or of all delete files.
struct Manifest {
  bool deletes = false;
  std::string bytes;
  std::string url;  // For the caller to set.
  Amount existing;
  Amount added;
  Amount removed;
  std::int64_t min_sequence_number = 0;

  [[nodiscard]] bool empty() const { return existing.files + added.files + removed.files == 0; }
};

Manifest ManifestOf(bool deletes, const FilesByBucket& live, const FilesByBucket& removed,
                    const Layout& layout, const SnapshotNumbers& snapshot);
// Leaves out the empty ones.
std::string ManifestListOf(std::span<const Manifest> manifests, const SnapshotNumbers& snapshot);

}  // namespace growler::lake
