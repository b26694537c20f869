// `growler lake discover`, `sync` and `report`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tools/cli/catalog_store.h"

namespace growler::cli {

struct SurveyArguments {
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

using SurveyAction = Status (*)(const StoreArguments&, const SurveyArguments&);

Status DiscoverLake(const StoreArguments& store, const SurveyArguments& arguments);
Status SyncLake(const StoreArguments& store, const SurveyArguments& arguments);
Status ReportOnLake(const StoreArguments& store, const SurveyArguments& arguments);

}  // namespace growler::cli
