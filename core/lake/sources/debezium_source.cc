#include "core/lake/sources/debezium_source.h"

#include <array>
#include <deque>
#include <utility>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "core/base/check.h"
#include "core/codec/saved_text.h"
#include "core/lake/sources/high_water_marks.h"

namespace growler::lake {
namespace {

// How much of a feed has been taken, and a digest of that. Blank lines do not count.
struct FeedCursor {
  std::uint64_t lines = 0;
  std::uint64_t digest = 0;

  void Pass(std::uint64_t hash_of_line) {
    constexpr std::uint64_t kOddNumber = 0x9e3779b97f4a7c15;
    ++lines;
    digest = hash_of_line ^ (digest * kOddNumber);
  }
};

std::string_view Trimmed(std::string_view line) {
  constexpr std::string_view kSpace = " \t\r";
  line = WithoutByteOrderMark(line);
  line.remove_prefix(std::min(line.find_first_not_of(kSpace), line.size()));
  return line.substr(0, line.find_last_not_of(kSpace) + 1);
}

// Lines stay until the table has them, since a batch that loses a race is read again.
class HeldLines {
 public:
  struct Line {
    std::string_view text;
    std::uint64_t number;
    std::uint64_t hash;
  };

  void Push(std::string_view text, std::uint64_t number) {
    if (blocks_.empty() || blocks_.back().capacity() - blocks_.back().size() < text.size()) {
      blocks_.emplace_back().reserve(std::max(text.size(), kMiB));
    }
    std::string& block = blocks_.back().append(text);
    lines_.push_back({std::string_view(block).substr(block.size() - text.size()), number,
                      XXH3_64bits(text.data(), text.size())});
  }

  void Pop() {
    const std::string& block = blocks_.front();
    if (&lines_.front().text.back() == &block.back()) blocks_.pop_front();
    lines_.pop_front();
  }

  const Line& operator[](std::size_t index) const { return lines_[index]; }
  [[nodiscard]] std::size_t size() const { return lines_.size(); }

 private:
  std::deque<std::string> blocks_;
  std::deque<Line> lines_;
};

class Feed final : public Source {
 public:
  Feed(Lines& lines, Env& env, FeedOptions options)
      : lines_(lines), env_(env), options_(std::move(options)) {}

  Status Fill(Batch& batch, const BatchLimits& limits) override {
    if (!Has(0, batch) && key_.empty()) return {};
    if (key_.empty()) {
      key_ = options_.name.empty() ? fmt::format("feed {:016x}", held_[0].hash)
                                   : "named feed " + options_.name;
    }
    shards_ = batch.layout.settings.shards;
    GROWLER_ASSIGN_OR_RETURN(const bool arrived, SkipTaken(batch));
    if (!arrived) return {};
    GROWLER_RETURN_IF_ERROR(marks_.Load(batch.positions));
    FeedCursor cursor = start_;
    Take(batch, limits, cursor);
    parsed_ = cursor.lines;
    if (cursor.lines == start_.lines) return {};
    batch.positions[key_] = fmt::format("{} {}", cursor.lines, cursor.digest);
    marks_.Save(batch.positions);
    return {};
  }

  [[nodiscard]] std::vector<std::string> Warnings() const override {
    constexpr std::string_view kClash = "which replace each other where their keys are equal";
    if (!shards_ && marks_.source_tables() > 1) {
      return {fmt::format("The table has rows of {} source tables, {}. --shards keeps them apart",
                          marks_.source_tables(), kClash)};
    }
    if (shards_ || !marks_.HasNamesakes()) return {};
    return {fmt::format(
        "The table has rows of several servers (source.name) under one database and table name, {}",
        kClash)};
  }

 private:
  // Reads on until that line is held. If it cannot, the batch learns why.
  bool Has(std::size_t index, Batch& batch) {
    while (held_.size() <= index && !broken_) {
      std::string_view text;
      Result<Lines::State> state = lines_.Next(text);
      if (state && *state != Lines::State::kLine) {
        batch.ended = *state == Lines::State::kEnd;
        return false;
      }
      ++lines_read_;
      if (!state) broken_ = AtLine(lines_read_, std::move(state.error()));
      if (text = Trimmed(text); !text.empty()) held_.Push(text, lines_read_);
    }
    if (held_.size() <= index) batch.stop = broken_;
    return held_.size() > index;
  }

  [[nodiscard]] Error AtLine(std::uint64_t number, Error error) const {
    error.message = fmt::format("{}, line {}: {}", options_.shown_as, number, error.message);
    return error;
  }

  // Returns whether it got to where the table is.
  Result<bool> SkipTaken(Batch& batch) {
    FeedCursor taken;
    if (const auto found = batch.positions.find(key_); found != batch.positions.end()) {
      std::array<std::uint64_t, 2> numbers{};
      GROWLER_RETURN_IF_ERROR(ParsePosition(key_, found->second, numbers));
      taken = {numbers[0], numbers[1]};
    }
    if (taken.lines < start_.lines) {
      return Fail(ErrorCode::kRefused, "The table was rolled back or replaced. Run ingest again");
    }
    for (; start_.lines < taken.lines && Has(0, batch); held_.Pop()) {
      if (start_.lines >= parsed_) Recall(held_[0].text, taken.lines - start_.lines);
      start_.Pass(held_[0].hash);
    }
    if (start_.lines < taken.lines && !batch.ended) return false;
    if (start_.lines == taken.lines && start_.digest == taken.digest) return true;
    return BadArgument(
        "The table has taken {} lines from a feed with the same {}, and {} {}. If it is another "
        "feed, give it a name of its own with --feed",
        taken.lines, options_.name.empty() ? "first line" : "name", options_.shown_as,
        start_.lines < taken.lines ? "is shorter" : "differs within those");
  }

  // So that a run which resumes judges the lines to come as one from the start would.
  void Recall(std::string_view line, std::uint64_t lines_left) {
    if (lines_left == HighWaterMarks::kMaxRecent) marks_.Forget();
    if (lines_left > HighWaterMarks::kMaxRecent) return;
    const Result<DebeziumEvent> event = DebeziumEvent::Parse(line);
    if (event && event->op() != DebeziumEvent::Op::kNone) marks_.Recall(event->origin());
  }

  void Take(Batch& batch, const BatchLimits& limits, FeedCursor& cursor) {
    RowBuilder builder(batch);
    std::optional<Time> deadline;
    batch.ended = false;
    batch.stop.reset();
    for (std::size_t i = 0, bytes = 0; !batch.truncates;) {
      // Before its first row there is no table to hold a position.
      const bool may_end = !batch.layout.fields.empty();
      if (may_end && (bytes >= limits.bytes || batch.changes.size() >= limits.changes)) return;
      if (!Has(i, batch)) {
        if (i == 0 || batch.ended || batch.stop) return;
        if (!deadline) deadline = env_.Now() + limits.linger;
        if (env_.Now() >= *deadline) return;
        continue;
      }
      Result<bool> taken = TakeEvent(held_[i].text, batch, builder);
      if (!taken) batch.stop = AtLine(held_[i].number, std::move(taken.error()));
      if (!taken || !*taken) return;
      cursor.Pass(held_[i].hash);
      bytes += held_[i++].text.size() + sizeof(HeldLines::Line);
    }
  }

  // Gives false if the event needs a batch of its own.
  Result<bool> TakeEvent(std::string_view line, Batch& batch, RowBuilder& builder) {
    using enum HighWaterMarks::Verdict;
    GROWLER_ASSIGN_OR_RETURN(DebeziumEvent event, DebeziumEvent::Parse(line));
    if (event.op() == DebeziumEvent::Op::kNone) return true;
    const Origin& origin = event.origin();
    HighWaterMarks::Verdict verdict = marks_.Classify(origin);
    if (shards_ && !batch.layout.settings.append_only && !options_.merges_servers &&
        marks_.IsFromNewServer()) {
      return BadArgument(
          "The table has rows of {}.{} from another server (source.name), and these would replace "
          "them where their keys are equal. If that is right, use --merge-servers",
          origin.shard.database, origin.shard.table);
    }
    if (batch.layout.settings.unordered) verdict = kNew;
    if (verdict == kOutOfOrder) {
      return BadArgument(
          "Its log offset is below the table's highest, but it is not a duplicate. If the feed "
          "mixes Kafka partitions, or the log was reset, use --unordered");
    }
    // With a key, a repeat changes nothing. Without one, only its position can tell.
    if (verdict == kRepeat ||
        (verdict == kAtMark && batch.layout.settings.append_only && origin.position_is_unique &&
         event.op() != DebeziumEvent::Op::kRead)) {
      ++batch.repeats;
      return true;
    }
    if (event.op() != DebeziumEvent::Op::kTruncate) {
      GROWLER_RETURN_IF_ERROR(event.AddTo(
          batch, builder, verdict == kNew ? Change::When::kAlways : Change::When::kIfDifferent));
    } else if (!batch.changes.empty()) {
      return false;
    } else if (!batch.layout.fields.empty()) {
      GROWLER_ASSIGN_OR_RETURN(batch.truncates, TruncatedBy(origin, batch.layout.settings));
    }
    marks_.Advance(origin);
    return true;
  }

  [[nodiscard]] Result<Bucket> TruncatedBy(const Origin& origin, const Settings& settings) const {
    if (settings.append_only) return BadArgument("It truncates an append-only table");
    if (settings.shards && origin.shard.table.empty())
      return BadArgument("--shards needs source.table");
    if (settings.shards) return origin.shard;
    if (marks_.source_tables() < 2) return Bucket();
    return BadArgument(
        "It truncates one of several source tables, and without --shards their rows cannot be "
        "told apart");
  }

  Lines& lines_;
  Env& env_;
  FeedOptions options_;
  std::string key_;  // Among the table's positions.
  bool shards_ = false;
  HighWaterMarks marks_;

  HeldLines held_;
  FeedCursor start_;          // Of `held_`.
  std::uint64_t parsed_ = 0;  // The lines that the marks have seen.
  std::uint64_t lines_read_ = 0;
  std::optional<Error> broken_;
};

}  // namespace

std::unique_ptr<Source> DebeziumSource(Lines& lines, Env& env, FeedOptions options) {
  return std::make_unique<Feed>(lines, env, std::move(options));
}

}  // namespace growler::lake
