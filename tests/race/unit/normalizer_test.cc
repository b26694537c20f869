#include "tools/race/endpoint/normalizer.h"

#include <chrono>
#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/support/results.h"

namespace growler::race {
namespace {

Normalizer Masking(const std::vector<std::string>& masks = {}) {
  return Must(Normalizer::With(masks, "/tmp/a+b"));
}

TEST(NormalizerTest, FindsUuidsWithOrWithoutHyphensButNoOtherDigests) {
  EXPECT_EQ(Masking().Normalized(
                "k-9c12d441-03fe-4693-9a96-a0705ddf69c1/9c12d44103fe46939a96a0705ddf69c1"),
            "k-<uuid>/<uuid>");
  const std::string digest = "d41d8cd98f00b204e9800998ecf8427e";
  EXPECT_EQ(Masking().Normalized(digest), digest);
}

TEST(NormalizerTest, OnlyANumberNearThePresentIsATime) {
  const std::int64_t now = std::chrono::system_clock::to_time_t(std::chrono::system_clock::now());
  EXPECT_EQ(Masking().Normalized(fmt::format("{0} {0}.25 {0}123 {0}123456789", now)),
            "<time> <time> <time> <time>");
  const std::string constants = fmt::format("1000000000 2001-09-09T01:46:40 {0}1 0.{0}", now);
  EXPECT_EQ(Masking().Normalized(constants), constants);
}

TEST(NormalizerTest, TheWarehouseWinsOverAMaskAndAMaskOverAUuid) {
  EXPECT_EQ(Masking({"job-[0-9a-f]+", "warehouse"})
                .Normalized("/tmp/a+b/12/warehouse/job-9c12d441-03fe-4693-9a96-a0705ddf69c1"),
            "$GROWLER_WAREHOUSE/<id>-03fe-4693-9a96-a0705ddf69c1");
}

TEST(NormalizerTest, AMaskThatIsNoRegularExpressionIsNamed) {
  EXPECT_TRUE(Fails(Normalizer::With({"(a"}, "/tmp"), ErrorCode::kInvalidArgument, "\"(a\""));
}

TEST(NormalizerTest, NumberingGivesEqualIdsOneNameAcrossTexts) {
  const Normalizer ids = Masking({"job-\\w"});
  Numbering number(ids);
  EXPECT_EQ(number("job-z job-y job-z"), "id1 id2 id1");
  EXPECT_EQ(number("job-x job-y"), "id3 id2");
}

TEST(NormalizerTest, EachSpellingOfATimeHasItsValueAndItsTick) {
  for (const auto& [text, fraction, tick] : {std::tuple{"1000000000", 0, 1000},
                                             {"1000000000.5", 500, 100},
                                             {"1000000000123", 123, 1},
                                             {"1000000000123456", 123, 1},
                                             {"2001-09-09 01:46:40", 0, 1000},
                                             {"2001-09-09T01:46:40.25", 250, 10}}) {
    EXPECT_EQ(TimeOf(text).time_since_epoch().count(), 1'000'000'000'000 + fraction) << text;
    EXPECT_EQ(TickOf(text).count(), tick) << text;
  }
}

}  // namespace
}  // namespace growler::race
