// Runs and campaigns as text, for people and for scripts. No report tells which store was used.
#pragma once

#include <string>

#include "sim/catalog/campaign.h"

namespace growler::sim {

// The samples, and then the failing run or else a summary of each workload.
std::string TextReport(const Campaign& campaign, const CampaignResult& result);

// The samples, the failing run and the summary, as one JSON object.
std::string JsonReport(const Campaign& campaign, const CampaignResult& result);

// The workloads and mutants that there are.
std::string TextListing();
std::string JsonListing();

}  // namespace growler::sim
