#include "tools/race/check/comparison.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

#include <fmt/core.h>

#include "core/base/split_mix.h"

namespace growler::race {
namespace {

// Facts by a key that leaves out what need not be equal.
using Keyed = std::multimap<std::uint64_t, const Fact*>;

constexpr int kDeepest = 4;

std::uint64_t Mixed(std::uint64_t hash, std::uint64_t more) { return SplitMix(hash + more).Next(); }

// An id is known by the places in which it stands, and by the ids beside it there, so many rounds
// deep (colour refinement). That numbers them alike in any order. With no round they are blank.
Keyed KeysOf(const Outcome& outcome, const std::set<std::size_t>& ignored, int rounds) {
  std::unordered_map<std::string_view, std::uint64_t> colours;
  for (;; --rounds) {
    Keyed keyed;
    std::unordered_map<std::string_view, std::uint64_t> refined;
    for (const Fact& fact : outcome.facts) {
      if (fact.actor && ignored.contains(*fact.actor)) continue;
      std::uint64_t key = std::hash<std::string>()(fact.shape);
      for (const std::string& id : fact.ids) key = Mixed(key, colours[id]);
      for (std::size_t i = 0; i < fact.ids.size(); ++i) refined[fact.ids[i]] += Mixed(key, i);
      keyed.emplace(key, &fact);
    }
    if (rounds == 0 || refined.empty()) return keyed;
    colours = std::move(refined);
  }
}

// An item that the other side lacks stands for all its values.
std::vector<std::string> Surplus(const Keyed& these, const Keyed& others) {
  std::vector<Keyed::value_type> surplus;
  std::ranges::set_difference(these, others, std::back_inserter(surplus), {},
                              &Keyed::value_type::first, &Keyed::value_type::first);
  std::set<std::string_view> all;
  for (const auto& [key, fact] : surplus) all.insert(fact->text);
  std::map<std::pair<std::string_view, const Fact*>, std::string> by_shape;
  for (const auto& [key, fact] : surplus) {
    if (fact->text == fact->item || !all.contains(fact->item))
      by_shape[{fact->shape, fact}] = fact->text;
  }
  std::vector<std::string> texts;
  texts.reserve(by_shape.size());
  for (auto& [place, text] : by_shape) texts.push_back(std::move(text));
  return texts;
}

// Both have the same keys. Facts that share a key cannot be paired, and are passed over.
std::optional<Mismatch> CompareTies(const Keyed& raced, const Keyed& serial) {
  struct Place {
    std::string_view raced_time;
    const Fact* raced;
    const Fact* serial;
  };
  std::map<std::string_view, Place> first_places;
  for (const auto& [key, fact] : serial) {
    if (fact->times.empty() || serial.count(key) > 1) continue;
    const Fact* twin = raced.find(key)->second;
    for (std::size_t i = 0; i < std::min(fact->times.size(), twin->times.size()); ++i) {
      const Place& first =
          first_places.try_emplace(fact->times[i], Place{twin->times[i], twin, fact}).first->second;
      if (first.raced_time == twin->times[i]) continue;
      return Mismatch{
          Mismatch::Kind::kTies, {first.raced->text, twin->text}, {first.serial->text, fact->text}};
    }
  }
  return std::nullopt;
}

// One time in one fact.
struct Stamp {
  Time time;
  std::string_view text;
  const Fact* fact;

  auto operator<=>(const Stamp& other) const {
    return std::pair(time, text) <=> std::pair(other.time, other.text);
  }
  bool operator==(const Stamp& other) const { return text == other.text; }
};

using Stamps = std::vector<Stamp>;
// By the key of their facts, and their place in those. Each list is in order.
using Columns = std::map<std::pair<std::uint64_t, std::size_t>, Stamps>;

Columns ColumnsOf(const Outcome& outcome, const std::set<std::size_t>& ignored) {
  Columns columns;
  for (const auto& [key, fact] : KeysOf(outcome, ignored, kDeepest)) {
    for (std::size_t i = 0; i < fact->times.size(); ++i)
      columns[{key, i}].push_back({TimeOf(fact->times[i]), fact->times[i], fact});
  }
  for (auto& [place, stamps] : columns) std::ranges::sort(stamps, std::less());
  return columns;
}

Stamps Without(const Stamps& these, const Stamps& others) {
  Stamps rest;
  std::ranges::set_difference(these, others, std::back_inserter(rest), std::less());
  return rest;
}

// Whether both can be a reading of the clock during their runs, plus one and the same span. A
// reading may have been rounded either way.
bool AreEquallyFarFromNow(const Stamp& one, const Outcome& of_one, const Stamp& other,
                          const Outcome& of_other) {
  const Duration tick = std::max(TickOf(one.text), TickOf(other.text));
  return one.time - of_one.ended <= other.time - of_other.began + tick &&
         other.time - of_other.ended <= one.time - of_one.began + tick;
}

// `between_runs` is how far the clock alone would have parted them.
Mismatch Between(Mismatch::Kind kind, const Stamp& raced, const Stamp& serial,
                 Duration between_runs = {}) {
  const std::chrono::duration<double> lead = raced.time - serial.time - between_runs;
  return {kind,
          {raced.fact->text},
          {serial.fact->text},
          fmt::format("This run's time is about {:.0f} s {}.", std::abs(lead.count()),
                      lead.count() < 0 ? "earlier" : "later")};
}

using PlaceOfTime = std::pair<std::string, std::size_t>;

// From the first time that the run wrote there to the last.
std::optional<Duration> AdvanceAt(const PlaceOfTime& place, const Outcome& outcome) {
  const auto found = outcome.written_times.find(place);
  if (found == outcome.written_times.end()) return std::nullopt;
  return TimeOf(found->second.back()) - TimeOf(found->second.front());
}

Duration TicksDuring(const Outcome& outcome, Duration tick) {
  return (outcome.ended.time_since_epoch() / tick - outcome.began.time_since_epoch() / tick) * tick;
}

// A step that is lost in the tolerance still shows here. A clock alone would not advance a time by
// the same span in a quick run and a slow one, unless it is coarse and has ticked in both.
std::optional<Mismatch> CompareAdvances(const Outcome& raced, const Outcome& serial,
                                        const Outcome& later) {
  for (const auto& [place, times] : serial.written_times) {
    const Duration tick = TickOf(times.back());
    const Duration advance = AdvanceAt(place, serial).value();
    const Duration by_clock = tick < std::chrono::seconds(1)
                                  ? Duration()
                                  : std::min(TicksDuring(serial, tick), TicksDuring(later, tick));
    if (advance != AdvanceAt(place, later) || advance <= by_clock) continue;
    const Duration ours = AdvanceAt(place, raced).value_or(advance);
    if (ours >= advance || advance > ToleranceOf(raced, serial)) continue;
    const auto say = [&shape = place.first](Duration span) {
      return fmt::format("{} advanced by {} ms", shape, span.count());
    };
    return Mismatch{Mismatch::Kind::kTimes, {say(ours)}, {say(advance)}, "An addition was lost."};
  }
  return std::nullopt;
}

}  // namespace

Duration ToleranceOf(const Outcome& raced, const Outcome& serial) {
  Duration tick(0);
  for (const Fact& fact : serial.facts) {
    for (const std::string& time : fact.times) tick = std::max(tick, TickOf(time));
  }
  return (raced.ended - raced.began) + (serial.ended - serial.began) + tick;
}

std::optional<Mismatch> Compare(const Outcome& raced, const Outcome& serial,
                                const std::set<std::size_t>& ignored) {
  const bool has_ids =
      std::ranges::any_of(serial.facts, [](const Fact& fact) { return !fact.ids.empty(); });
  // The fewest rounds that show a difference name the fewest facts.
  for (int rounds = 0;; rounds = std::max(1, 2 * rounds)) {
    const Keyed ours = KeysOf(raced, ignored, rounds);
    const Keyed theirs = KeysOf(serial, ignored, rounds);
    Mismatch mismatch{Mismatch::Kind::kFacts, Surplus(ours, theirs), Surplus(theirs, ours)};
    if (!mismatch.raced.empty() || !mismatch.serial.empty()) return mismatch;
    if (rounds == kDeepest || !has_ids) return CompareTies(ours, theirs);
  }
}

bool HaveEqualTimes(const Outcome& raced, const Outcome& serial,
                    const std::set<std::size_t>& ignored) {
  const auto has_times = [](const Fact& fact) { return !fact.times.empty(); };
  return std::ranges::none_of(serial.facts, has_times) ||
         ColumnsOf(raced, ignored) == ColumnsOf(serial, ignored);
}

std::optional<Mismatch> CompareTimes(const Outcome& raced, const Outcome& serial,
                                     const Outcome& later, const std::set<std::size_t>& ignored) {
  using enum Mismatch::Kind;
  Columns ours = ColumnsOf(raced, ignored);
  Columns again = ColumnsOf(later, ignored);
  for (const auto& [place, stamps] : ColumnsOf(serial, ignored)) {
    const Stamps moving = Without(stamps, again[place]);
    const Stamps fixed = Without(stamps, moving);
    const Stamps moving_later = Without(again[place], fixed);
    const Stamps moving_here = Without(ours[place], fixed);
    if (const Stamps missing = Without(fixed, ours[place]); !missing.empty())
      return Between(kTimes, moving_here.at(0), missing.front());
    for (std::size_t i = 0; i < moving.size(); ++i) {
      const bool has_twin = moving_later.size() == moving.size();
      if (has_twin && !AreEquallyFarFromNow(moving[i], serial, moving_later[i], later))
        return Between(kRandomTimes, moving_later[i], moving[i]);
      if (!AreEquallyFarFromNow(moving_here.at(i), raced, moving[i], serial) ||
          (has_twin && !AreEquallyFarFromNow(moving_here[i], raced, moving_later[i], later))) {
        return Between(kTimes, moving_here[i], moving[i], raced.began - serial.began);
      }
    }
  }
  return &later == &serial ? std::nullopt : CompareAdvances(raced, serial, later);
}

}  // namespace growler::race
