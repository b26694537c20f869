#include "tools/race/scenario/scenario_file.h"

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include "core/base/check.h"
#include "core/base/parse_number.h"
#include "tools/transfer/yaml_text.h"

namespace growler::race {
namespace {

using Node = YAML::Node;
using transfer::RefuseNode;
using transfer::TextIn;
using KeyReaders = std::map<std::string, std::function<void(const Node&)>>;

// An alias can repeat a long text any number of times.
constexpr std::size_t kLongestList = 100;

std::string WordIn(const Node& node) {
  std::string word = boost::to_lower_copy(TextIn(node), std::locale::classic());
  std::ranges::replace(word, '_', '-');
  return word;
}

std::vector<Node> ElementsOf(const Node& node) {
  if (!node.IsSequence()) return {node};
  if (node.size() > kLongestList)
    RefuseNode(node, fmt::format("a list may have at most {} entries", kLongestList));
  std::vector<Node> elements;
  for (const Node& element : node) elements.push_back(element);
  return elements;
}

std::vector<std::string> TextsIn(const Node& node) {
  std::vector<std::string> texts;
  for (const Node& element : ElementsOf(node)) texts.push_back(TextIn(element));
  return texts;
}

bool FlagIn(const Node& node) {
  bool flag = false;
  if (!YAML::convert<bool>::decode(node, flag)) RefuseNode(node, "true or false is needed here");
  return flag;
}

// yaml-cpp's own conversion reads "010" as octal.
std::uint64_t NumberIn(const Node& node, std::uint64_t min, std::uint64_t max) {
  const std::string text = TextIn(node);
  const std::optional<std::uint64_t> number = ParseNumber<std::uint64_t>(text);
  if (!number || *number < min || *number > max)
    RefuseNode(node, fmt::format("{:?} is not a whole number from {} to {}", text, min, max));
  return *number;
}

void ReadKeys(const Node& map, const KeyReaders& readers) {
  std::set<std::string> seen;
  for (const auto& entry : map) {
    const std::string key = WordIn(entry.first);
    const auto reader = readers.find(key);
    if (reader == readers.end()) {
      std::vector<std::string> known;
      known.reserve(readers.size());
      for (const auto& [name, unused] : readers) known.push_back(name);
      RefuseNode(entry.first,
                 fmt::format("{:?} is none of the keys {}", key, fmt::join(known, ", ")));
    }
    if (!seen.insert(key).second) RefuseNode(entry.first, fmt::format("{} is given twice", key));
    if (entry.second.IsNull()) RefuseNode(entry.first, fmt::format("{} has no value", key));
    reader->second(entry.second);
  }
}

Program ProgramIn(const Node& node, bool is_actor) {
  if (!node.IsMap()) return {.command = TextIn(node)};
  Program program;
  KeyReaders readers{
      {"run", [&](const Node& value) { program.command = TextIn(value); }},
      {"long-lived", [&](const Node& value) { program.long_lived = FlagIn(value); }},
  };
  if (is_actor) {
    readers["name"] = [&](const Node& value) { program.name = TextIn(value); };
    readers["after"] = [&](const Node& value) { program.after = TextsIn(value); };
    readers["may-fail"] = [&](const Node& value) { program.may_fail = FlagIn(value); };
    readers["settle"] = [&](const Node& value) {
      program.settle_milliseconds = NumberIn(value, 0, kMaxSettleMilliseconds);
    };
  }
  ReadKeys(node, readers);
  if (program.command.empty()) RefuseNode(node, "the key run is missing");
  return program;
}

// A list, or a map from names.
std::vector<Program> ActorsIn(const Node& node) {
  if (node.size() > kMaxActors)
    RefuseNode(node, fmt::format("there may be at most {} actors", kMaxActors));
  std::vector<Program> actors;
  if (node.IsMap()) {
    for (const auto& entry : node)
      actors.emplace_back(ProgramIn(entry.second, /*is_actor=*/true)).name = TextIn(entry.first);
  } else {
    for (const Node& actor : ElementsOf(node))
      actors.push_back(ProgramIn(actor, /*is_actor=*/true));
  }
  return actors;
}

Scenario ScenarioIn(const Node& root) {
  Scenario scenario;
  KeyReaders readers{
      {"setup", [&](const Node& value) { scenario.setup = TextIn(value); }},
      {"actors", [&](const Node& value) { scenario.actors = ActorsIn(value); }},
      {"check", [&](const Node& value) { scenario.check = ProgramIn(value, /*is_actor=*/false); }},
      {"mask", [&](const Node& value) { scenario.masks = TextsIn(value); }},
      {"strategy", [&](const Node& value) { scenario.strategy = WordIn(value); }},
      {"clock", [&](const Node& value) { scenario.clock = WordIn(value); }},
      {"shard", [&](const Node& value) { scenario.shard = TextIn(value); }},
      {"keep-going", [&](const Node& value) { scenario.keep_going = FlagIn(value); }},
      {"long-lived", [&](const Node& value) { scenario.long_lived = FlagIn(value); }},
      {"all-orders", [&](const Node& value) { scenario.all_orders = FlagIn(value); }},
      {"may-fail", [&](const Node& value) { scenario.may_fail = FlagIn(value); }},
      {"faults",
       [&](const Node& value) {
         scenario.faults = fmt::to_string(fmt::join(TextsIn(value), ","));
       }},
  };
  for (const NumberSetting& setting : NumberSettings()) {
    readers[setting.name] = [&scenario, &setting](const Node& value) {
      scenario.*setting.member = NumberIn(value, setting.min, setting.max);
    };
  }
  ReadKeys(root, readers);
  return scenario;
}

}  // namespace

Result<Scenario> ParseScenario(std::string yaml) {
  if (yaml.size() > kMaxScenarioBytes)
    return Fail(ErrorCode::kInvalidArgument, "it is larger than {} MB", kMaxScenarioBytes / kMiB);
  return transfer::ParseYaml(std::move(yaml), "actors",
                             [](const Node& root) -> Result<Scenario> { return ScenarioIn(root); });
}

}  // namespace growler::race
