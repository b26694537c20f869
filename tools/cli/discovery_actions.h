// `growler lake discover`, `sync` and `report`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tools/cli/catalog_store.h"

namespace growler::cli {

struct DiscoveryArguments {
  std::vector<std::string> paths;
  std::string config;
  std::vector<std::string> exclusions;
  std::string gcs_endpoint;
  std::string azure_endpoint;
  std::optional<std::uint64_t> jobs;

  bool registers = false;
  std::string space;

  std::string receiver;
  std::string token;
  bool once = false;
  bool follow = false;
  std::optional<std::uint64_t> interval;

  std::string html;
  std::optional<std::uint64_t> days;
};

using DiscoveryAction = Status (*)(const StoreArguments&, const DiscoveryArguments&);

Status DiscoverLake(const StoreArguments& store, const DiscoveryArguments& arguments);
Status SyncLake(const StoreArguments& store, const DiscoveryArguments& arguments);
Status ReportOnLake(const StoreArguments& store, const DiscoveryArguments& arguments);

}  // namespace growler::cli
