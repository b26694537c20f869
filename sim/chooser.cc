#include "sim/chooser.h"

#include <algorithm>

#include "core/model/check.h"

namespace growler::sim {

std::size_t Chooser::Choose(const Question& question) {
  GROWLER_CHECK(question.options > 0);
  const std::size_t choice = Answer(question);
  GROWLER_CHECK(choice < question.options);
  choices_.push_back(choice);
  return choice;
}

std::size_t RandomChooser::Answer(const Question& question) {
  return random_.Below(question.options);
}

std::optional<std::size_t> ReplayChooser::Divergence() const {
  if (choices() == script_) return std::nullopt;
  return std::ranges::mismatch(script_, choices()).in1 - script_.begin();
}

std::size_t ReplayChooser::Answer(const Question& question) {
  const std::size_t position = choices().size();
  return position < script_.size() && script_[position] < question.options ? script_[position] : 0;
}

}  // namespace growler::sim
