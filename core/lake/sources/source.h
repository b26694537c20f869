// What ingest reads from.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/lake/table/snapshot_state.h"
#include "core/model/limits.h"
#include "growler/env.h"

namespace growler::lake {

// Whether it is what Debezium sends for a large PostgreSQL value that an update left alone: as
// text, as bytes or as an array.
[[gnu::flatten]] inline bool IsUnavailable(std::string_view value) {
  return value == "__debezium_unavailable_value" ||
         value == "X19kZWJleml1bV91bmF2YWlsYWJsZV92YWx1ZQ==" ||
         value == R"(["__debezium_unavailable_value"])";
}

// Rows are named by their places in the batch.
struct Change {
  enum class When : std::uint8_t {
    kAlways,
    kIfDifferent,  // It may be a repeat.
    kIfBefore,     // Only if the table has `before`, or without one has no row.
  };

  std::uint32_t row = 0;  // Of a delete, only the key counts.
  bool deletes = false;
  When when = When::kAlways;
  bool has_unavailable = false;
  // What the source takes the old row to be. If it is right, no data file need be read.
  std::optional<std::uint32_t> before;
};

// One commit's worth of a source.
struct Batch {
  Layout layout;            // It grows with the rows.
  SourceOffsets positions;  // After these changes.
  Rows rows;
  std::vector<Change> changes;
  // In the place of changes: empties this shard, or a table that has no shards.
  std::optional<Bucket> truncates;

  std::int64_t repeats = 0;  // Events that were left out because the table has them.
  bool ended = false;
  std::optional<Error> stop;  // What is wrong with the event that comes next.
};

struct BatchLimits {
  std::size_t changes = 100'000;
  std::size_t bytes = 64 * kMiB;              // As the source has them.
  Duration linger = std::chrono::seconds(1);  // How long a change may wait for more to come.
};

class Source {
 public:
  virtual ~Source() = default;

  // Adds to what the user asked for.
  virtual Status Propose(Settings& /*settings*/) { return {}; }

  // The batch comes with the table's layout and positions, and gets what follows those. They may
  // be where the last batch began or ended, or wherever another ingester got to. With nothing to
  // give, it waits a little.
  virtual Status Fill(Batch& batch, const BatchLimits& limits) = 0;

  [[nodiscard]] virtual std::vector<std::string> Warnings() const { return {}; }
};

}  // namespace growler::lake
