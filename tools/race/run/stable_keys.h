#pragma once

#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "sim/search/exhaustive.h"

namespace growler::race {

// Partial-order reduction compares the keys of one run with those of another, and a program
// may make up new keys in each. Then only keys that two runs have both touched count as themselves.
// All others of a table count as one, which can only add conflicts.
class StableKeys {
 public:
  StableKeys() = default;
  // From all that each of two runs touched.
  StableKeys(const sim::Footprint& one, const sim::Footprint& other);

  [[nodiscard]] sim::Footprint Blurred(sim::Footprint footprint) const;

 private:
  [[nodiscard]] std::string BlurredName(const std::string& name) const;

  std::set<std::string> keys_;
  std::set<std::pair<std::string, std::string>> ranges_;
};

// What the program gave for the key of an item, or the last part of an object's. Empty for any
// other stored key.
std::string_view NameInKey(std::string_view key);

// Takes the plainest way, and adds up what its run touches.
class RecordingScheduler final : public sim::Scheduler {
 public:
  [[nodiscard]] const sim::Footprint& touched() const { return touched_; }

  [[nodiscard]] bool observes() const override { return true; }
  void Observe(const sim::Footprint& footprint) override { touched_.Add(footprint); }

 private:
  std::size_t Answer(const sim::ChoicePoint& point) override {
    return point.candidates.empty() ? 0 : PlainestActor(point.candidates);
  }

  sim::Footprint touched_;
};

class BlurringScheduler final : public sim::ExhaustiveScheduler {
 public:
  BlurringScheduler(const StableKeys& keys, Reduction reduction)
      : ExhaustiveScheduler(reduction), keys_(keys) {}

  [[nodiscard]] std::unique_ptr<Enumeration> Clone() const override {
    return std::make_unique<BlurringScheduler>(*this);
  }
  void Observe(const sim::Footprint& footprint) override {
    ExhaustiveScheduler::Observe(keys_.Blurred(footprint));
  }

 private:
  const StableKeys& keys_;
};

}  // namespace growler::race
