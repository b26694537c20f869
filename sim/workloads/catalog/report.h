// Runs and campaigns as text, for people and for scripts. No report tells which store was used.
#pragma once

#include <string>

#include "sim/workloads/catalog/campaign.h"

namespace growler::sim {

// The samples and the violations. Unless a violation ended the campaign, then a summary.
std::string TextReport(const Campaign& campaign, const CampaignResult& result);

// Each of these is one JSON object.
std::string JsonReport(const Campaign& campaign, const CampaignResult& result);
std::string JsonReport(const ReplayedRun& replayed);

// The workloads, faults and mutants that there are.
std::string TextListing();
std::string JsonListing();

}  // namespace growler::sim
