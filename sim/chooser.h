#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "core/model/split_mix.h"

namespace growler::sim {

// Actors are numbered from 0, in the order in which they were spawned.
using ActorId = std::size_t;

// One uncertain thing. Its options are numbered from 0, and 0 is always the plainest.
struct Question {
  enum class Kind : std::uint8_t {
    kScenario,   // What the actors are to do.
    kNextActor,  // Who takes the next step.
    kClockTick,  // Whether a millisecond has passed.
  };

  Kind kind;
  std::size_t options;
  std::span<const ActorId> candidates;  // kNextActor: the actor for each option, in rising order.
};

using Choices = std::vector<std::size_t>;

// Settles everything that is uncertain in one run, so that the run is its list of choices.
class Chooser {
 public:
  virtual ~Chooser() = default;

  std::size_t Choose(const Question& question);

  // Every answer so far.
  [[nodiscard]] const Choices& choices() const { return choices_; }

 private:
  // Less than question.options.
  virtual std::size_t Answer(const Question& question) = 0;

  Choices choices_;
};

// Every option is as likely as any other.
class RandomChooser final : public Chooser {
 public:
  explicit RandomChooser(std::uint64_t seed) : random_(seed) {}

 private:
  std::size_t Answer(const Question& question) override;

  SplitMix random_;
};

// Repeats a list of choices. Where the list has ended or names no option, it answers 0.
class ReplayChooser final : public Chooser {
 public:
  explicit ReplayChooser(Choices script) : script_(std::move(script)) {}

  // The first position at which the choices made differ from the list, if there is one.
  [[nodiscard]] std::optional<std::size_t> Divergence() const;

 private:
  std::size_t Answer(const Question& question) override;

  Choices script_;
};

}  // namespace growler::sim
