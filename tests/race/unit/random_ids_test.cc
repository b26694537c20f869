#include "tools/race/check/random_ids.h"

#include <string>
#include <vector>

#include <gtest/gtest.h>

namespace growler::race {
namespace {

Outcome Saying(const std::string& text) { return {.facts = {{.text = text, .shape = text}}}; }

std::string ShapeWithout(const RandomIds& ids, const std::string& text) {
  return ids.Blanked(Saying(text)).facts.front().shape;
}

TEST(RandomIds, AWordThatChangesIsAnIdAndOneThatStaysIsNot) {
  const RandomIds ids(Saying("accepted k3J9xQ2m"), Saying("accepted p7Wz01aB"));
  EXPECT_EQ(ShapeWithout(ids, "accepted Zz91kLm4"), "accepted <id>");
  EXPECT_EQ(ids.Blanked(Saying("Zz91kLm4")).facts.front().ids,
            std::vector<std::string>{"Zz91kLm4"});
  EXPECT_EQ(ShapeWithout(ids, "a-word-of-quite-another-length"), "a-word-of-quite-another-length");
}

TEST(RandomIds, WithoutAChangeThereAreNone) {
  EXPECT_EQ(ShapeWithout(RandomIds(Saying("accepted"), Saying("accepted")), "rejected"),
            "rejected");
}

TEST(RandomIds, AnAmountIsNoId) {
  for (const char* amount : {"total = 123456789012345", "total = 0.1234567890123456"})
    EXPECT_EQ(ShapeWithout(RandomIds::Any(), amount), amount);
  EXPECT_EQ(ShapeWithout(RandomIds::Any(), "7234567890123456789"), "<id>");
}

}  // namespace
}  // namespace growler::race
