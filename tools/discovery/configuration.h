// LakeView's configuration file. docs/reference/discovery.md lists the keys.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/discovery/sync/sync.h"
#include "core/model/limits.h"
#include "store/files/lake_folders.h"

namespace growler::discovery {

inline constexpr std::size_t kMaxConfigurationBytes = 8 * kMiB;

struct BasePath {
  std::string url;
  std::optional<lake::TableFormat> format;  // Nothing for both.
  std::string lake;
  std::string database;
  std::string table_id;
  std::string hint;
};

enum class RunMode : std::uint8_t { kOnce, kOnceWithRetry, kContinuous };

struct Configuration {
  std::vector<BasePath> paths;
  std::vector<std::string> exclusions;
  StoreAccess stores;
  Properties identity;  // By the header's name after "x-onehouse-".
  std::string identity_file;
  std::string overlay;

  RunMode mode = RunMode::kContinuous;
  Duration discovery_interval = std::chrono::minutes(30);
  Duration upload_interval = std::chrono::minutes(5);
  std::int64_t max_runs = 5;
  lake::SyncOptions sync;
  std::vector<std::string> warnings;
};

enum class Part : std::uint8_t { kWhole, kOverlay, kIdentity };

// Replaces what the text sets. Relative paths stay as they are.
Status ReadConfiguration(std::string yaml, Part part, Configuration& into);

}  // namespace growler::discovery
