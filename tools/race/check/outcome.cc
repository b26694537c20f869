#include "tools/race/check/outcome.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <unordered_map>

#include "core/base/digest.h"
#include "core/base/overloaded.h"
#include "core/base/text.h"
#include "sim/report/call_text.h"
#include "tools/race/run/quoting.h"

namespace growler::race {
namespace {

namespace fs = std::filesystem;

bool IsBucket(std::string_view table) { return table.starts_with(sim::kBucketScheme); }

class FactWriter {
 public:
  FactWriter(const Normalizer& normalizer, const std::set<std::string>& constants)
      : normalizer_(normalizer), constants_(constants) {}

  void AddResult(std::size_t actor, const std::string& name, const ActorResult& result) {
    if (!result.exit_info) return;
    facts_.push_back(
        Said({actor}, fmt::format("{} exits with {}", name, result.exit_info->status)));
    AddLines(Said({actor}, name), " prints, as line", result.exit_info->output);
  }

  void AddTable(const std::string& name) {
    facts_.push_back(Said({}, (IsBucket(name) ? "bucket " : "table ") + name));
  }

  void AddItem(const std::string& table, const std::vector<std::string>& key, const Item& item) {
    Fact name = NameOf(table, key, item);
    name.item = name.text;
    facts_.push_back(name);
    for (const auto& [attribute, value] : item) {
      if (std::ranges::count(key, attribute) == 0)
        AddValue(Quoting(Said(name, IsBucket(table) ? " " : "."), attribute), value);
    }
  }

  void AddFile(const std::string& name, const std::optional<std::string>& contents) {
    Fact file = Said({}, "$GROWLER_WAREHOUSE/" + name);
    if (!contents) return facts_.push_back(Said(file, " is gone"));
    file.item = file.text;
    facts_.push_back(file);
    if (!IsUtf8(*contents)) {
      return facts_.push_back(
          Said(file, " has the hash " + sim::InShortWords(DigestOf(*contents))));
    }
    AddLines(file, " has, as line", *contents);
  }

  // For its ids alone.
  [[nodiscard]] Fact FactOfLeftover(const std::string& name, const std::string& contents) const {
    return Quoting({}, fmt::format("$GROWLER_WAREHOUSE/{} {}", name, contents));
  }

  std::vector<Fact> Take() { return std::move(facts_); }

 private:
  static Fact Said(Fact fact, std::string_view words) {
    fact.text += words;
    fact.shape += words;
    return fact;
  }

  [[nodiscard]] Fact NameOf(const std::string& table, const std::vector<std::string>& key,
                            const Item& item) const {
    Fact name = Said({}, table);
    if (IsBucket(table)) return Quoting(Said(name, "/"), *item.Find<std::string>(sim::kObjectKey));
    for (const std::string& attribute : key) {
      name = Said(std::move(name), &attribute == &key.front() ? "[" : ", ");
      name = WithScalar(std::move(name), *item.Find(attribute));
    }
    return Said(std::move(name), "]");
  }

  void AddLines(const Fact& owner, std::string_view words, const std::string& text) {
    std::istringstream lines(text);
    int number = 0;
    for (std::string line; std::getline(lines, line);)
      facts_.push_back(Quoting(Said(owner, fmt::format("{} {}: ", words, ++number)), line));
  }

  [[nodiscard]] Fact Quoting(Fact fact, std::string_view text) const {
    fact.text += text;
    fact.shape += normalizer_.Replace(text, [&](Normalizer::Kind kind, std::string_view found) {
      std::string id(found);
      if (kind != Normalizer::Kind::kTime && constants_.contains(id)) return id;
      (kind == Normalizer::Kind::kTime ? fact.times : fact.ids).push_back(std::move(id));
      return std::string(kind == Normalizer::Kind::kTime ? "<time>" : "<id>");
    });
    return fact;
  }

  [[nodiscard]] Fact WithScalar(Fact fact, const Value& value) const {
    const auto* text = value.As<std::string>();
    if (text == nullptr) return Quoting(std::move(fact), ToString(value));
    return Said(Quoting(Said(std::move(fact), "\""), *text), "\"");
  }

  // A map and a set are in the order of their ids, which means nothing, so each member is a fact.
  void AddValue(const Fact& path, const Value& value) {
    const auto add = Overloaded{
        [&](const Item& map) {
          if (map.empty()) facts_.push_back(Said(path, " = {}"));
          for (const auto& [name, member] : map) AddValue(Quoting(Said(path, "."), name), member);
        },
        [&](const List& list) {
          if (list.empty()) facts_.push_back(Said(path, " = []"));
          for (std::size_t i = 0; i < list.size(); ++i)
            AddValue(Said(path, fmt::format("[{}]", i)), list[i]);
        },
        [&]<typename T>(const Set<T>& set) {
          for (const T& member : set.members())
            facts_.push_back(WithScalar(Said(path, " has "), Value(member)));
        },
        [&](const auto& /*scalar*/) { facts_.push_back(WithScalar(Said(path, " = "), value)); },
    };
    std::visit(add, value.variant());
  }

  const Normalizer& normalizer_;
  const std::set<std::string>& constants_;
  std::vector<Fact> facts_;
};

// Items lie in the order of their random ids, which must not decide what a report names.
std::vector<const sim::DetailedLog::Row*> InOrderOfWriting(
    const std::vector<sim::DetailedLog::Row>& rows,
    const std::optional<sim::DetailedLog>& details) {
  const auto text_of = [](const sim::DetailedLog::Row& row) {
    return row.table + ToString(row.item);
  };
  std::unordered_map<std::string, std::size_t> last_writes;
  for (std::size_t step = 0; details && step < details->steps.size(); ++step) {
    for (const sim::DetailedLog::Row& row : details->steps[step].changes)
      last_writes[text_of(row)] = step + 1;
  }
  std::multimap<std::size_t, const sim::DetailedLog::Row*> by_write;
  for (const sim::DetailedLog::Row& row : rows) {
    const auto write = last_writes.find(text_of(row));
    by_write.emplace(write == last_writes.end() ? 0 : write->second, &row);
  }
  std::vector<const sim::DetailedLog::Row*> ordered;
  ordered.reserve(rows.size());
  for (const auto& [step, row] : by_write) ordered.push_back(row);
  return ordered;
}

std::optional<std::string> ContentsOf(const fs::path& path) {
  if (fs::is_symlink(path)) return "a link to " + fs::read_symlink(path).string();
  if (fs::is_directory(path)) return "a folder";
  if (!fs::is_regular_file(path)) return std::nullopt;
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return std::move(contents).str();
}

// Those that differ from the set-up's. A new file with an id or a time in its name is no fact: such
// names are chosen so that actors never meet in them, and losers leave them behind.
void AddFiles(const Worker& worker, const Normalizer& normalizer, FactWriter& writer,
              Outcome& outcome) {
  std::set<fs::path> names;
  for (const fs::path& folder : {worker.first_files(), worker.warehouse()}) {
    if (folder.empty()) continue;
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
      const std::string name = entry.path().lexically_relative(folder);
      if (names.contains(name)) continue;
      const bool is_folder = entry.is_directory() && !entry.is_symlink();
      if (folder == worker.first_files() || (!is_folder && normalizer.Normalized(name) == name)) {
        names.insert(name);
      } else {
        const std::string contents = ContentsOf(entry).value_or("");
        outcome.leftover_facts.push_back(writer.FactOfLeftover(name, contents));
        outcome.leftovers.emplace("$GROWLER_WAREHOUSE/" + normalizer.Normalized(name),
                                  std::hash<std::string>()(normalizer.Normalized(contents)));
      }
    }
  }
  for (const fs::path& name : names) {
    const std::optional<std::string> contents = ContentsOf(worker.warehouse() / name);
    if (worker.first_files().empty() ? contents.has_value()
                                     : contents != ContentsOf(worker.first_files() / name)) {
      writer.AddFile(name, contents);
    }
  }
}

// The same goes for an object with an id in its key, unless some other fact leads to it.
void SetUnnamedObjectsAside(Outcome& outcome) {
  std::map<std::string, const Fact*> unnamed;  // By Fact::item.
  for (const Fact& fact : outcome.facts) {
    if (IsBucket(fact.item) && fact.text == fact.item && !fact.ids.empty())
      unnamed[fact.item] = &fact;
  }
  for (std::size_t found = unnamed.size(); found > 0;) {
    std::set<std::string_view> named;
    for (const Fact& fact : outcome.facts) {
      if (!unnamed.contains(fact.item)) named.insert(fact.ids.begin(), fact.ids.end());
    }
    found = std::erase_if(unnamed, [&named](const auto& object) {
      return std::ranges::all_of(object.second->ids,
                                 [&named](const std::string& id) { return named.contains(id); });
    });
  }
  for (const Fact& fact : outcome.facts) {
    const auto object = unnamed.find(fact.item);
    if (object == unnamed.end()) continue;
    outcome.leftovers.emplace(object->second->shape, std::hash<std::string>()(fact.shape));
    outcome.leftover_facts.push_back(fact);
  }
  std::erase_if(outcome.facts,
                [&unnamed](const Fact& fact) { return unnamed.contains(fact.item); });
}

std::string WithoutNumbers(const std::string& text, const Normalizer& normalizer) {
  std::string rest;
  std::istringstream words(normalizer.Normalized(text));
  for (std::string word; words >> word;)
    rest += word.find_first_of("0123456789") == std::string::npos ? ' ' + word : " #";
  return rest;
}

WayOfFailing WayOf(std::size_t actor, const ExitInfo& exit_info, const Normalizer& normalizer) {
  WayOfFailing way{
      actor, fmt::format("{}:{}:{}", exit_info.status, WithoutNumbers(exit_info.output, normalizer),
                         WithoutNumbers(MessageOf(exit_info), normalizer))};
  std::istringstream lines(exit_info.errors);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with(' ') && !line.starts_with('\t'))
      way.errors += WithoutNumbers(line, normalizer);
  }
  return way;
}

void AddWrittenTimes(const sim::DetailedLog& details, FactWriter writer, Outcome& outcome) {
  for (const sim::DetailedLog::StepDetail& scene : details.steps) {
    for (const sim::DetailedLog::Row& row : scene.changes) {
      if (!row.deleted) writer.AddItem(row.table, details.key_attributes.at(row.table), row.item);
    }
  }
  for (const Fact& fact : writer.Take()) {
    for (std::size_t i = 0; i < fact.times.size(); ++i)
      outcome.written_times[{fact.shape, i}].push_back(fact.times[i]);
  }
}

}  // namespace

Outcome OutcomeOf(Worker& worker, const Run& run, const Normalizer& normalizer,
                  const std::set<std::string>& constants) {
  FactWriter writer(normalizer, constants);
  for (std::size_t actor = 0; actor < run.results.size(); ++actor)
    writer.AddResult(actor, worker.scenario().actors[actor].name, run.results[actor]);
  const sim::DetailedLog tables = worker.Rows();
  for (const auto& [table, key] : tables.key_attributes) writer.AddTable(table);
  Outcome outcome{.began = run.began - run.skew, .ended = run.ended + run.skew};
  for (const sim::DetailedLog::Row* row : InOrderOfWriting(tables.before, run.log.details)) {
    if (row->unfinished) {
      const std::string key = normalizer.Normalized(*row->item.Find<std::string>(sim::kObjectKey));
      outcome.leftovers.emplace(fmt::format("an unfinished upload to {}/{}", row->table, key), 0);
    } else {
      writer.AddItem(row->table, tables.key_attributes.at(row->table), row->item);
    }
  }
  if (run.changed_files) AddFiles(worker, normalizer, writer, outcome);
  outcome.facts = writer.Take();
  if (!run.results.empty()) SetUnnamedObjectsAside(outcome);  // Else it is the set-up's.
  if (run.log.details) AddWrittenTimes(*run.log.details, {normalizer, constants}, outcome);
  for (std::size_t actor = 0; actor < run.results.size(); ++actor) {
    const ActorResult& result = run.results[actor];
    if (result.exit_info && !result.succeeded())
      outcome.failures.insert(WayOf(actor, *result.exit_info, normalizer));
  }
  return outcome;
}

}  // namespace growler::race
