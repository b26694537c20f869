#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>

#include "core/lake/sources/debezium_event.h"

namespace growler::lake {

// Tells the events that a connector sent again, by the highest log position of each source table.
class HighWaterMarks {
 public:
  enum class Verdict : std::uint8_t {
    kNew,
    kAtMark,  // It is a repeat, or shares its position with the event before.
    kRepeat,
    kOutOfOrder,  // It is behind the mark, and yet cannot have been seen.
  };

  // How many positions it remembers, in all marks together.
  static constexpr std::size_t kMaxRecent = 500'000;

  // Of an event that the table has already. Load must follow these two.
  void Recall(const Origin& origin);
  void Forget();

  // Goes back or ahead to what the table has.
  Status Load(const SourceOffsets& positions);
  void Save(SourceOffsets& positions) const;

  Verdict Classify(const Origin& origin);
  // After Classify, once the event has been taken.
  void Advance(const Origin& origin);

  [[nodiscard]] std::size_t source_tables() const;
  // Whether two servers have a source table of one name.
  [[nodiscard]] bool HasNamesakes() const;
  // After Classify: whether the table has rows of that source table, but only from other servers.
  [[nodiscard]] bool IsFromNewServer() const;

 private:
  struct Mark {
    bool taken = false;
    std::optional<LogPosition> position;
    std::uint64_t latest_time = 0;
    std::deque<LogPosition> recent;  // Every position from the first of these to the mark.
    LogPosition first{};             // That the table ever took.
  };

  Mark& MarkOf(const Origin& origin);

  std::map<std::string, Mark, std::less<>> marks_;
  Mark* judged_ = nullptr;
  Origin judged_origin_;
};

}  // namespace growler::lake
