#include "tools/race/check/outcome.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <unordered_map>

#include "core/base/overloaded.h"
#include "core/base/text.h"
#include "sim/actors/simulation.h"
#include "tools/race/run/quoting.h"

namespace growler::race {
namespace {

namespace fs = std::filesystem;

class FactWriter {
 public:
  FactWriter(const Ids& ids, const std::set<std::string>& constants)
      : ids_(ids), constants_(constants) {}

  void AddPart(std::size_t actor, const std::string& name, const Part& part) {
    if (!part.ending) return;
    facts_.push_back(Said({actor}, fmt::format("{} exits with {}", name, part.ending->status)));
    AddLines(Said({actor}, name), " prints, as line", part.ending->output);
  }

  void AddTable(const std::string& name) { facts_.push_back(Said({}, "table " + name)); }

  void AddItem(const std::string& table, const std::vector<std::string>& key, const Item& item) {
    Fact name = Said({}, table);
    for (const std::string& attribute : key) {
      name = Said(std::move(name), &attribute == &key.front() ? "[" : ", ");
      name = WithScalar(std::move(name), *item.Find(attribute));
    }
    name = Said(std::move(name), "]");
    name.item = name.text;
    facts_.push_back(name);
    for (const auto& [attribute, value] : item) {
      if (std::ranges::count(key, attribute) == 0)
        AddValue(Quoting(Said(name, "."), attribute), value);
    }
  }

  void AddFile(const std::string& name, const std::optional<std::string>& contents) {
    Fact file = Said({}, "$GROWLER_WAREHOUSE/" + name);
    if (!contents) return facts_.push_back(Said(file, " is gone"));
    file.item = file.text;
    facts_.push_back(file);
    if (!IsUtf8(*contents)) {
      const std::size_t hash = std::hash<std::string>()(*contents);
      return facts_.push_back(Said(file, fmt::format(" has the hash {:x}", hash)));
    }
    AddLines(file, " has, as line", *contents);
  }

  std::vector<Fact> Take() { return std::move(facts_); }

 private:
  static Fact Said(Fact fact, std::string_view words) {
    fact.text += words;
    fact.shape += words;
    return fact;
  }

  void AddLines(const Fact& owner, std::string_view words, const std::string& text) {
    std::istringstream lines(text);
    int number = 0;
    for (std::string line; std::getline(lines, line);)
      facts_.push_back(Quoting(Said(owner, fmt::format("{} {}: ", words, ++number)), line));
  }

  [[nodiscard]] Fact Quoting(Fact fact, std::string_view text) const {
    fact.text += text;
    fact.shape += ids_.Replace(text, [&](Ids::Kind kind, std::string_view found) {
      std::string id(found);
      if (kind != Ids::Kind::kTime && constants_.contains(id)) return id;
      (kind == Ids::Kind::kTime ? fact.times : fact.ids).push_back(std::move(id));
      return std::string(kind == Ids::Kind::kTime ? "<time>" : "<id>");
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

  const Ids& ids_;
  const std::set<std::string>& constants_;
  std::vector<Fact> facts_;
};

// Items lie in the order of their random ids, which must not decide what a report names.
std::vector<const sim::Story::Row*> InOrderOfWriting(const std::vector<sim::Story::Row>& rows,
                                                     const std::optional<sim::Story>& story) {
  const auto text_of = [](const sim::Story::Row& row) { return row.table + ToString(row.item); };
  std::unordered_map<std::string, std::size_t> last_writes;
  for (std::size_t step = 0; story && step < story->scenes.size(); ++step) {
    for (const sim::Story::Row& row : story->scenes[step].changes)
      last_writes[text_of(row)] = step + 1;
  }
  std::multimap<std::size_t, const sim::Story::Row*> by_write;
  for (const sim::Story::Row& row : rows) {
    const auto write = last_writes.find(text_of(row));
    by_write.emplace(write == last_writes.end() ? 0 : write->second, &row);
  }
  std::vector<const sim::Story::Row*> ordered;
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
void AddFiles(const Venue& venue, const Ids& ids, FactWriter& writer, Outcome& outcome) {
  std::set<fs::path> names;
  for (const fs::path& folder : {venue.first_files(), venue.warehouse()}) {
    if (folder.empty()) continue;
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
      const std::string name = entry.path().lexically_relative(folder);
      if (names.contains(name)) continue;
      const bool is_folder = entry.is_directory() && !entry.is_symlink();
      if (folder == venue.first_files() || (!is_folder && ids.Blanked(name) == name)) {
        names.insert(name);
      } else {
        const std::string contents = ids.Blanked(ContentsOf(entry).value_or(""));
        outcome.leftovers.emplace(ids.Blanked(name), std::hash<std::string>()(contents));
      }
    }
  }
  for (const fs::path& name : names) {
    const std::optional<std::string> contents = ContentsOf(venue.warehouse() / name);
    if (venue.first_files().empty() ? contents.has_value()
                                    : contents != ContentsOf(venue.first_files() / name)) {
      writer.AddFile(name, contents);
    }
  }
}

std::string WithoutNumbers(const std::string& text, const Ids& ids) {
  std::string rest;
  std::istringstream words(ids.Blanked(text));
  for (std::string word; words >> word;)
    rest += word.find_first_of("0123456789") == std::string::npos ? ' ' + word : " #";
  return rest;
}

WayOfFailing WayOf(std::size_t actor, const Ending& ending, const Ids& ids) {
  WayOfFailing way{actor, fmt::format("{}:{}:{}", ending.status, WithoutNumbers(ending.output, ids),
                                      WithoutNumbers(MessageOf(ending), ids))};
  std::istringstream lines(ending.errors);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with(' ') && !line.starts_with('\t')) way.errors += WithoutNumbers(line, ids);
  }
  return way;
}

void AddWrittenTimes(const sim::Story& story, FactWriter writer, Outcome& outcome) {
  for (const sim::Story::Scene& scene : story.scenes) {
    for (const sim::Story::Row& row : scene.changes) {
      if (!row.deleted) writer.AddItem(row.table, story.key_attributes.at(row.table), row.item);
    }
  }
  for (const Fact& fact : writer.Take()) {
    for (std::size_t i = 0; i < fact.times.size(); ++i)
      outcome.written_times[{fact.shape, i}].push_back(fact.times[i]);
  }
}

}  // namespace

Outcome OutcomeOf(Venue& venue, const Run& run, const Ids& ids,
                  const std::set<std::string>& constants) {
  FactWriter writer(ids, constants);
  for (std::size_t actor = 0; actor < run.parts.size(); ++actor)
    writer.AddPart(actor, venue.scenario().actors[actor].name, run.parts[actor]);
  const sim::Story tables = sim::StoryFrom(venue.backend().engine);
  for (const auto& [table, key] : tables.key_attributes) writer.AddTable(table);
  for (const sim::Story::Row* row : InOrderOfWriting(tables.before, run.log.story))
    writer.AddItem(row->table, tables.key_attributes.at(row->table), row->item);
  Outcome outcome{.began = run.began, .ended = run.ended};
  if (run.changed_files) AddFiles(venue, ids, writer, outcome);
  outcome.facts = writer.Take();
  if (run.log.story) AddWrittenTimes(*run.log.story, {ids, constants}, outcome);
  for (std::size_t actor = 0; actor < run.parts.size(); ++actor) {
    const Part& part = run.parts[actor];
    if (part.ending && !part.succeeded()) outcome.failures.insert(WayOf(actor, *part.ending, ids));
  }
  return outcome;
}

}  // namespace growler::race
