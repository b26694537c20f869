// What a search comes to, short of a violation to show.
#pragma once

#include <string>
#include <vector>

#include "tools/race/search.h"
#include "tools/race/verdict.h"

namespace growler::race {

// Whether it found a violation that is not just the mark of a broken program, or of a request that
// Growler refused.
bool ShowsABug(const SearchResult& result);

// For any other search: clean, inconclusive, or an error if an actor never succeeded.
Verdict Summarise(const Scenario& scenario, const SearchResult& result);

std::vector<std::string> CausesIn(const RefusalsByProgram& refusals);

// `state` says how far the search came.
Verdict Inconclusive(const std::string& state, std::vector<std::string> causes);

}  // namespace growler::race
