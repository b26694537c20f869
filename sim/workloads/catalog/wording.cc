#include "sim/workloads/catalog/wording.h"

#include <string_view>
#include <vector>

#include <fmt/format.h>

namespace growler::sim {
namespace {

template <typename Range>
std::string InBraces(const Range& words) {
  return fmt::format("{{{}}}", fmt::join(words, ", "));
}

std::string Failed(Verb verb, ErrorCode code) {
  switch (code) {
    case ErrorCode::kNoSuchNamespace:
      return "failed because there was no such namespace";
    case ErrorCode::kNoSuchTable:
      return "failed because there was no such table";
    case ErrorCode::kNoSuchView:
      return "failed because there was no such view";
    case ErrorCode::kAlreadyExists:
      return "failed because the name was taken";
    case ErrorCode::kNamespaceNotEmpty:
      return "failed because the namespace was not empty";
    case ErrorCode::kCommitFailed:
      if (verb == Verb::kCreateStaged || verb == Verb::kCreateBoth) {
        return "failed because a table had the name";
      }
      if (verb == Verb::kReplaceView) return "failed because another view had the name";
      return IsTransaction(verb) ? "failed because a table had changed"
                                 : "failed because the table had changed";
    default:
      return "gave up, and said that nothing had changed";
  }
}

std::string NameItem(std::string_view /*table*/, const Item& item) {
  if (const auto* view = item.Find<std::string>("view_identifier")) return "view:" + *view;
  const auto* identifier = item.Find<std::string>("identifier");
  const auto* parent = item.Find<std::string>("namespace");
  if (identifier == nullptr || parent == nullptr) return ToString(item);
  if (*identifier == "ROOT") return "(root)";
  return *identifier == "NAMESPACE" ? *parent : *identifier;
}

// Only what decides a race is shown.
std::string_view NameAttribute(std::string_view attribute) {
  if (attribute == "p.metadata_location") return "file";
  return attribute == "v" || attribute == "epoch" ? attribute : "";
}

}  // namespace

std::string Describe(const Operation& operation) {
  const auto& [verb, name, argument] = operation;
  if (name.empty()) return std::string(NameOf(verb));
  std::string text = fmt::format("{} {}", NameOf(verb), name);
  if (Renames(verb)) text += " to " + argument;
  if (WritesBoth(verb)) text += " and " + argument;
  if (verb == Verb::kGuardedAppend) text += " if no append to " + argument;
  if (Registers(verb)) text += " from " + argument;
  if (verb == Verb::kUpdateNamespace && !argument.empty()) text += " less " + argument;
  return text;
}

std::string Describe(const CatalogEvent& event) {
  std::string text = Describe(event.operation);
  const Verb verb = event.operation.verb;
  if (verb == Verb::kCommitTable || verb == Verb::kReplaceView || Appends(verb)) {
    text += " on top of " + InBraces(event.base);
  }
  if (Appends(verb) && IsTransaction(verb)) text += " and " + InBraces(event.second_base);
  if (Registers(verb)) text += " as " + InBraces(event.base);
  return text;
}

std::string Describe(const CatalogEvent& event, const std::optional<Outcome>& outcome) {
  if (!outcome) return "had an unknown outcome";
  const Verb verb = event.operation.verb;
  if (outcome->error) return Failed(verb, *outcome->error);
  if (Lists(verb)) {
    return fmt::format("returned [{}]", fmt::join(outcome->values, ", "));
  }
  return outcome->values.empty() ? "succeeded" : "returned " + InBraces(outcome->values);
}

std::string_view KindOfOutcome(const CatalogEvent& event) {
  if (!event.outcome) return "unknown";
  if (event.outcome->gave_up()) return "gave up";
  return event.outcome->error ? NameOf(*event.outcome->error) : "succeeded";
}

std::string Describe(const CatalogState& state) {
  std::vector<std::string> entries;
  for (const auto& [name, marks] : state.namespaces) {
    entries.push_back(fmt::format("namespace {} {}", name, InBraces(marks)));
  }
  for (const auto& [name, marks] : state.tables) {
    entries.push_back(fmt::format("table {} {}", name, InBraces(marks)));
  }
  for (const auto& [name, marks] : state.views) {
    entries.push_back(fmt::format("view {} {}", name, InBraces(marks)));
  }
  return entries.empty() ? "an empty catalog" : fmt::to_string(fmt::join(entries, ", "));
}

Vocabulary CatalogVocabulary() { return {NameItem, NameAttribute, /*number_files=*/true}; }

}  // namespace growler::sim
