// The parts of a text that differ from run to run for no reason that matters.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "growler/env.h"
#include "growler/result.h"

namespace growler::race {

// Finds UUIDs, timestamps near the present, the warehouse's path, and what the user's masks match.
// Thread-safe. A mask that takes too long on some text makes it throw std::runtime_error.
class Normalizer {
 public:
  enum class Kind : std::uint8_t { kUuid, kTime, kMasked };
  using Replacer = std::function<std::string(Kind kind, std::string_view id)>;

  // `root` is the folder that the warehouses are in.
  static Result<Normalizer> With(const std::vector<std::string>& masks, const std::string& root,
                                 Time present = SystemEnv().Now());

  // From left to right. A warehouse's path becomes $GROWLER_WAREHOUSE.
  [[nodiscard]] std::string Replace(std::string_view text, const Replacer& replace) const;
  // With <uuid>, <time> and <id>.
  [[nodiscard]] std::string Normalized(std::string_view text) const;

 private:
  struct Patterns;

  std::shared_ptr<const Patterns> patterns_;
};

// These two are for what Normalizer takes for a time. One in ISO 8601 is taken to be in UTC.
Time TimeOf(std::string_view text);
// What its last digit counts, or a millisecond if that is less.
Duration TickOf(std::string_view time);

// Gives them short names in order of appearance, so that a reader can see which are equal.
class Numbering {
 public:
  explicit Numbering(const Normalizer& ids) : ids_(ids) {}

  std::string operator()(std::string_view text);

 private:
  const Normalizer& ids_;
  std::map<Normalizer::Kind, std::map<std::string, std::size_t>> numbers_;
};

}  // namespace growler::race
