#include "core/engine/storage/epochs.h"

#include <algorithm>
#include <iterator>

#include <fmt/core.h>

#include "core/base/check.h"
#include "core/base/parse_number.h"

namespace growler::engine {
namespace {

constexpr std::size_t kEpochDigits = 10;
constexpr std::size_t kSequenceDigits = 20;

}  // namespace

std::string StreamPosition::Text() const {
  if (epoch == 0) return fmt::format("1{:0{}}", sequence, kSequenceDigits);
  return fmt::format("2{:0{}}{:0{}}", epoch, kEpochDigits, sequence, kSequenceDigits);
}

std::optional<StreamPosition> StreamPosition::Parse(std::string_view text) {
  // Clients pad these with zeros to compare them as text.
  text.remove_prefix(std::min(text.find_first_not_of('0'), text.size()));
  if (text.size() <= kSequenceDigits) return std::nullopt;
  const std::string_view head = text.substr(0, text.size() - kSequenceDigits);
  const auto epoch = ParseNumber<std::uint32_t>(head == "1" ? "0" : head.substr(1));
  const auto sequence = ParseNumber<std::uint64_t>(text.substr(head.size()));
  if (!epoch || !sequence) return std::nullopt;
  const StreamPosition position{*epoch, *sequence};
  return position.Text() == text ? std::optional(position) : std::nullopt;
}

void Epochs::Begin(StreamPosition start) {
  GROWLER_CHECK(start.epoch > latest().epoch);
  // These have no records.
  while (!starts_.empty() && starts_.back().sequence >= start.sequence) starts_.pop_back();
  starts_.push_back(start);
}

StreamPosition Epochs::PositionOf(std::uint64_t sequence) const {
  const auto next = std::ranges::upper_bound(starts_, sequence, {}, &StreamPosition::sequence);
  return {next == starts_.begin() ? 0 : std::prev(next)->epoch, sequence};
}

std::optional<std::uint64_t> Epochs::AfterUndone(StreamPosition position) const {
  const auto next = std::ranges::upper_bound(starts_, position.epoch, {}, &StreamPosition::epoch);
  if (next == starts_.end() || PositionOf(position.sequence).epoch == position.epoch) {
    return std::nullopt;
  }
  return next->sequence;
}

bool Epochs::IsPossible(StreamPosition position) const {
  return position.epoch < latest().epoch ||
         (position.epoch == latest().epoch && position.sequence >= latest().sequence);
}

}  // namespace growler::engine
