#pragma once

#include <set>
#include <string>
#include <utility>

#include "sim/search/exhaustive.h"

namespace growler::race {

// Partial-order reduction compares the keys of one run with those of another, and a real program
// makes up new keys in each. So only keys that two runs have both touched count as themselves. All
// others of a table count as one, which can only add conflicts.
class StableKeys {
 public:
  StableKeys() = default;
  // From all that each of two runs touched.
  StableKeys(const sim::Effects& one, const sim::Effects& other);

  [[nodiscard]] sim::Effects Blurred(sim::Effects effects) const;

 private:
  [[nodiscard]] std::string BlurredName(const std::string& name) const;

  std::set<std::string> keys_;
  std::set<std::pair<std::string, std::string>> ranges_;
};

// Takes the plainest way, and adds up what its run touches.
class SurveyingChooser final : public sim::Chooser {
 public:
  [[nodiscard]] const sim::Effects& touched() const { return touched_; }

  [[nodiscard]] bool observes() const override { return true; }
  void Observe(const sim::Effects& effects) override { touched_.Add(effects); }

 private:
  std::size_t Answer(const sim::Question& question) override {
    return question.candidates.empty() ? 0 : PlainestActor(question.candidates);
  }

  sim::Effects touched_;
};

class BlurringChooser final : public sim::ExhaustiveChooser {
 public:
  BlurringChooser(const StableKeys& keys, Reduction reduction)
      : ExhaustiveChooser(reduction), keys_(keys) {}

  void Observe(const sim::Effects& effects) override {
    ExhaustiveChooser::Observe(keys_.Blurred(effects));
  }

 private:
  const StableKeys& keys_;
};

}  // namespace growler::race
