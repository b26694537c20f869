#include "tools/diff/script.h"

#include <array>
#include <optional>
#include <utility>

#include "core/base/overloaded.h"
#include "core/wire/wire.h"
#include "tools/diff/comparison.h"
#include "tools/diff/random_steps.h"
#include "tools/diff/requests.h"
#include "tools/diff/variations.h"

namespace growler::diff {
namespace {

struct Variation {
  const char* name;
  void (*apply)(Call& call, const Step& step, Choices& choose);
};

constexpr std::array kVariations = {
    Variation{"edge-values", UseEdgeValue},
    Variation{"edge-expressions", UseEdgeExpression},
    Variation{"invalid", MakeInvalid},
    Variation{"legacy", UseLegacyParameters},
};
constexpr const char* kWideKeys = "wide-keys";

void AddTablePrefix(Json& json) {
  if (!json.is_structured()) return;
  for (Json& part : json) AddTablePrefix(part);
  if (json.contains("TableName"))
    json["TableName"] = std::string(kTablePrefix) + TextOf(json, "TableName");
  if (!json.contains("RequestItems")) return;
  const Json tables = std::exchange(json["RequestItems"], Json::object());
  for (const auto& table : tables.items())
    json["RequestItems"][std::string(kTablePrefix) + table.key()] = table.value();
}

Call CallOf(const Request& request) {
  Call call{std::string(OperationOf(request)), Json::parse(wire::EncodeRequest(request))};
  AddTablePrefix(call.body);
  call.body.erase("StreamSpecification");  // A stream would outlive its table.
  return call;
}

// Every read that can be consistent is.
Call CallFor(const Step& step, const Model& model) {
  const auto request = Overloaded{
      [&model](const Read& read) {
        Request typed = RequestFor(read, 0, std::nullopt);
        const bool consistent =
            !read.index || model.tables().at(read.table).IndexNamed(read.index).local;
        if (auto* query = std::get_if<QueryRequest>(&typed)) query->consistent_read = consistent;
        if (auto* scan = std::get_if<ScanRequest>(&typed)) scan->consistent_read = consistent;
        return typed;
      },
      [](const Wait& /*wait*/) { return Request(GetItemRequest()); },
      [](const auto& other) { return Request(RequestFor(other)); },
  };
  Call call = CallOf(std::visit(request, step));
  if (call.operation == "GetItem") call.body["ConsistentRead"] = true;
  if (call.operation == "BatchGetItem") {
    for (Json& keys : call.body["RequestItems"]) keys["ConsistentRead"] = true;
  }
  return call;
}

}  // namespace

std::vector<std::string> Skippable() {
  std::vector<std::string> names = {
      "GetItem",     "PutItem",      "UpdateItem",     "DeleteItem",       "Query",
      "Scan",        "BatchGetItem", "BatchWriteItem", "TransactGetItems", "TransactWriteItems",
      "UpdateTable", kWideKeys};
  for (const Variation& variation : kVariations) names.emplace_back(variation.name);
  return names;
}

std::vector<ScriptedCall> Script(std::uint64_t seed, std::uint64_t steps,
                                 const std::set<std::string>& skipped) {
  SeededChoices choose(seed);
  // It sees the steps without their variations, which is near enough to aim the next ones.
  Model model{Time(std::chrono::years(56))};
  // Few runs have them, since an endpoint without them refuses the run's tables.
  const bool wide_keys = choose.OneIn(5) && !skipped.contains(kWideKeys);
  RandomSteps random(choose, model, wide_keys);
  std::vector<ScriptedCall> script;
  for (std::uint64_t done = 0; done < steps;) {
    const Step step = random.Next();
    const Call plain = CallFor(step, model);
    const auto apply = Overloaded{[](const Read& /*read*/) {},
                                  [&model](const auto& other) { (void)model.Apply(other); }};
    std::visit(apply, step);
    if (std::holds_alternative<Wait>(step)) continue;
    if (std::holds_alternative<NewTable>(step)) {
      script.push_back({0, plain});
      continue;
    }
    Call call = plain;
    if (const std::size_t roll = choose.Below(2 * kVariations.size()); roll < kVariations.size()) {
      // Later steps count on a change of index.
      if (plain.operation != "UpdateTable") kVariations[roll].apply(call, step, choose);
      if (skipped.contains(kVariations[roll].name)) call = plain;
    }
    ++done;
    if (!skipped.contains(call.operation)) script.push_back({done, std::move(call)});
  }
  return script;
}

}  // namespace growler::diff
