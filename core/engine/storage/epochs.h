// A restore or a reset takes back records that clients may have read, and the clock with them. So
// the sequence numbers that logs are stored under can be used twice. Each restore and reset begins
// an epoch, and the number that a client sees starts with that, so it only ever rises.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace growler::engine {

// A sequence number as clients see it.
struct StreamPosition {
  std::uint32_t epoch = 0;
  std::uint64_t sequence = 0;

  // Later positions are greater, both as numbers and as text.
  [[nodiscard]] std::string Text() const;
  static std::optional<StreamPosition> Parse(std::string_view text);
};

// The epochs that a database's records were written in. Those that a restore undid are missing.
class Epochs {
 public:
  // Where each begins, in rising order of both members. Epoch 0 is before them all.
  [[nodiscard]] const std::vector<StreamPosition>& starts() const { return starts_; }
  [[nodiscard]] StreamPosition latest() const {
    return starts_.empty() ? StreamPosition() : starts_.back();
  }
  // Its epoch must be later than all others.
  void Begin(StreamPosition start);

  [[nodiscard]] StreamPosition PositionOf(std::uint64_t sequence) const;
  // If a restore has undone the position: the sequence number at which the logs go on after it.
  [[nodiscard]] std::optional<std::uint64_t> AfterUndone(StreamPosition position) const;
  // Whether the database has given out that position, or can yet.
  [[nodiscard]] bool IsPossible(StreamPosition position) const;

 private:
  std::vector<StreamPosition> starts_;
};

}  // namespace growler::engine
