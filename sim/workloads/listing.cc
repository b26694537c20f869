#include <span>
#include <string>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "sim/workloads/campaign.h"
#include "sim/workloads/catalog/workloads.h"
#include "sim/workloads/lake/workloads.h"

namespace growler::sim {
namespace {

using OrderedJson = nlohmann::ordered_json;

template <typename Entry>
std::string ListingText(std::span<const Entry> entries) {
  std::string text;
  for (const Entry& entry : entries) {
    text += fmt::format("  {:23} {}", entry.name, entry.summary);
    if constexpr (requires { entry.in_all; }) text += entry.in_all ? "" : " (not in all)";
    text += '\n';
  }
  return text;
}

template <typename Entry>
OrderedJson ListingJson(std::span<const Entry> entries) {
  OrderedJson json = OrderedJson::array();
  for (const Entry& entry : entries) {
    json.push_back({{"name", entry.name}, {"summary", entry.summary}});
    if constexpr (requires { entry.in_all; }) json.back()["in_all"] = entry.in_all;
  }
  return json;
}

}  // namespace

std::string TextListing() {
  return fmt::format(
      "Workloads:\n{}Faults:\n{}Mutants:\n{}Lake workloads:\n{}Their "
      "mutants:\n{}",
      ListingText(CatalogWorkloads()), ListingText(FaultTable()), ListingText(Mutants()),
      ListingText(LakeWorkloads()), ListingText(LakeMutants()));
}

std::string JsonListing() {
  const OrderedJson json{{"workloads", ListingJson(CatalogWorkloads())},
                         {"faults", ListingJson(FaultTable())},
                         {"mutants", ListingJson(Mutants())},
                         {"lake_workloads", ListingJson(LakeWorkloads())},
                         {"lake_mutants", ListingJson(LakeMutants())}};
  return json.dump(2) + '\n';
}

}  // namespace growler::sim
