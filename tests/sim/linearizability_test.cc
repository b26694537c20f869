#include "sim/workloads/catalog/linearizability.h"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <optional>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "core/base/split_mix.h"

namespace growler::sim {
namespace {

using testing::ElementsAre;

struct Register {
  using State = int;

  struct Event {
    std::optional<int> expects;  // A read has only this, a write only the next, a swap both.
    std::optional<int> writes;
    bool outcome_known = true;
  };

  static bool Allows(const State& state, const Event& event) {
    return event.expects.value_or(state) == state && (event.outcome_known || event.writes);
  }
  static bool Observes(const Event& event) { return event.outcome_known && !event.writes; }
  static State After(const State& state, const Event& event) {
    return event.writes.value_or(state);
  }
};

using Entry = Timed<Register::Event>;
using History = std::vector<Entry>;

Entry Read(int value, std::size_t begin, std::size_t end) {
  return {{.expects = value}, begin, end};
}
Entry Write(int value, std::size_t begin, std::size_t end) {
  return {{.writes = value}, begin, end};
}
Entry Swap(int from, int to, std::size_t begin, std::size_t end) {
  return {{from, to}, begin, end};
}
Entry UnknownWrite(int value, std::size_t begin) {
  return {{.writes = value, .outcome_known = false}, begin, std::nullopt};
}

Linearization<int> Search(const History& history) { return Linearize<Register>(0, history); }

TEST(LinearizabilityTest, EmptyHistoryIsLegal) { EXPECT_TRUE(Search({}).legal()); }

TEST(LinearizabilityTest, OverlappingEventsMayTakeEffectInEitherOrder) {
  const auto found = Search({Write(1, 0, 4), Write(2, 1, 3), Read(1, 4, 5)});
  EXPECT_TRUE(found.legal());
  EXPECT_THAT(found.order, ElementsAre(1, 0, 2));
  EXPECT_EQ(found.state, 1);
}

TEST(LinearizabilityTest, StaleReadIsIllegalOnlyThroughRealTimeOrder) {
  EXPECT_TRUE(Search({Write(1, 0, 2), Read(0, 1, 3)}).legal());
  EXPECT_FALSE(Search({Write(1, 0, 2), Read(0, 2, 3)}).legal());
}

TEST(LinearizabilityTest, ReadsDuringAWriteCannotGoBack) {
  EXPECT_TRUE(Search({Write(1, 0, 9), Read(0, 1, 2), Read(1, 3, 4)}).legal());
  EXPECT_FALSE(Search({Write(1, 0, 9), Read(1, 1, 2), Read(0, 3, 4)}).legal());
}

TEST(LinearizabilityTest, IllegalHistoryNamesTheClosestOrderAndWhereItSticks) {
  const auto found = Search({Read(0, 0, 1), Swap(0, 1, 1, 4), Swap(0, 2, 2, 5)});
  EXPECT_THAT(found.order, ElementsAre(0, 1));
  EXPECT_EQ(found.state, 1);
  EXPECT_EQ(found.stuck, 2);
}

TEST(LinearizabilityTest, UnknownOutcomeMayTakeEffectLateOrNever) {
  EXPECT_TRUE(Search({UnknownWrite(1, 0), Read(0, 5, 6)}).legal());
  EXPECT_TRUE(Search({UnknownWrite(1, 0), Read(0, 5, 6), Read(1, 7, 8)}).legal());
}

TEST(LinearizabilityTest, UnknownOutcomeTakesEffectNeitherEarlyNorTwice) {
  EXPECT_FALSE(Search({Read(1, 0, 1), UnknownWrite(1, 1)}).legal());
  EXPECT_FALSE(Search({UnknownWrite(1, 0), Swap(1, 2, 1, 2), Read(1, 2, 3)}).legal());
}

// Without its memory, the search would try all 12! orders of the writes.
TEST(LinearizabilityTest, DeadEndsAreSearchedOnce) {
  History history(12, Write(0, 0, 1));
  history.push_back(Read(1, 1, 2));
  EXPECT_EQ(Search(history).stuck, 12);
}

// Even with its memory, trying the reads one by one would take 2^60 steps.
TEST(LinearizabilityTest, ObserversAreNotPermuted) {
  History history(60, Read(0, 0, 1));
  history.push_back(Read(1, 1, 2));
  EXPECT_EQ(Search(history).stuck, 60);
}

TEST(LinearizabilityTest, LongHistoryIsFollowedToItsEnd) {
  History history;
  for (int i = 0; i < 1000; ++i) history.push_back(Swap(i, i + 1, i, i + 1));
  EXPECT_EQ(Search(history).state, 1000);
}

// Whether the order, which may leave out unknown outcomes, fits both real time and the model.
bool Explains(const History& history, std::span<const std::size_t> order) {
  int state = 0;
  std::vector<bool> placed(history.size());
  for (const std::size_t next : order) {
    for (std::size_t i = 0; i < history.size(); ++i) {
      if (!placed[i] && history[i].end && history[i].end <= history[next].begin) return false;
    }
    placed[next] = true;
    const Register::Event& event = history[next].event;
    if (Register::Allows(state, event)) {
      state = Register::After(state, event);
    } else if (event.outcome_known) {
      return false;
    }
  }
  for (std::size_t i = 0; i < history.size(); ++i) {
    if (!placed[i] && history[i].end) return false;
  }
  return true;
}

// An unknown outcome that never took effect may as well have done so last.
bool SomePermutationExplains(const History& history) {
  std::vector<std::size_t> order(history.size());
  std::iota(order.begin(), order.end(), 0);
  do {
    if (Explains(history, order)) return true;
  } while (std::ranges::next_permutation(order).found);
  return false;
}

History RandomHistory(std::uint64_t seed) {
  SplitMix random(seed);
  History history(1 + random.Below(6));
  for (Entry& entry : history) {
    const std::uint64_t kind = random.Below(3);
    if (kind != 0) entry.event.expects = static_cast<int>(random.Below(3));
    if (kind != 1) entry.event.writes = static_cast<int>(random.Below(3));
    entry.event.outcome_known = random.Below(4) != 0;
    entry.begin = random.Below(6);
    if (entry.event.outcome_known) entry.end = entry.begin + 1 + random.Below(4);
  }
  return history;
}

TEST(LinearizabilityTest, AgreesWithBruteForceOnRandomHistories) {
  constexpr int kHistories = 2000;
  int legal = 0;
  for (int seed = 0; seed < kHistories; ++seed) {
    const History history = RandomHistory(seed);
    const Linearization<int> found = Search(history);
    ASSERT_EQ(found.legal(), SomePermutationExplains(history)) << "seed " << seed;
    ASSERT_EQ(found.legal(), Explains(history, found.order)) << "seed " << seed;
    legal += found.legal() ? 1 : 0;
  }
  EXPECT_GT(legal, kHistories / 4);
  EXPECT_LT(legal, kHistories * 3 / 4);
}

}  // namespace
}  // namespace growler::sim
