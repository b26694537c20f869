// The catalog's operations, outcomes and states in plain words.
#pragma once

#include <optional>
#include <string>

#include "sim/report/call_text.h"
#include "sim/workloads/catalog/model.h"

namespace growler::sim {

// "rename db.a to db.b".
std::string Describe(const Operation& operation);
// The same, with what the event builds on: "commit db.a on top of {setup2}".
std::string Describe(const CatalogEvent& event);
// In the past tense: "succeeded", "returned {setup2}", "failed because the name was taken".
std::string Describe(const CatalogEvent& event, const std::optional<Outcome>& outcome);
// "succeeded", the name of an exception, "gave up" or "unknown".
std::string_view KindOfOutcome(const CatalogEvent& event);
// "namespace db {setup1}, table db.a {setup2}".
std::string Describe(const CatalogState& state);

// For the catalog's DynamoDB items.
Vocabulary CatalogVocabulary();

}  // namespace growler::sim
