#include "tools/race/run/quoting.h"

#include <string>
#include <utility>
#include <vector>

#include <gmock/gmock.h>

namespace growler::race {
namespace {

TEST(QuotingTest, ALongLineIsCutBetweenCharacters) {
  const std::string start(399, 'x');
  EXPECT_EQ(Printable(start + "y"), start + "y");
  EXPECT_EQ(Printable(start + "é"), start + "...");
}

TEST(QuotingTest, NoControlCharacterReachesTheTerminal) {
  EXPECT_EQ(Printable("\tat main"), " at main");
  EXPECT_EQ(Printable("a\x1b[2J\r\n\xff").find_first_of("\x1b\r\n\xff"), std::string::npos);
}

TEST(QuotingTest, TheLastLinesLeaveOutBlankOnes) {
  EXPECT_THAT(LastLines("one\n  two \r\n\n \nthree\n\n", 2),
              testing::ElementsAre("  two", "three"));
}

TEST(QuotingTest, TheMessageIsTheLineThatNamesTheExceptionInEachLanguage) {
  for (const auto& [errors, message] :
       {std::pair{"Traceback:\n  File \"a.py\"\n    f()\napp.Lost: 3\nbye\n", "app.Lost: 3"},
        {"TypeError: no\n    at f (a.js:1)\n\nNode.js v20\n", "TypeError: no"},
        {"Exception in thread \"main\" X\n\tat A\nCaused by: Y\n\t... 3 more\n", "Caused by: Y"},
        {"panic: lost\n\ngoroutine 1 [running]:\nexit status 2\n", "panic: lost"},
        {"starting\ngave up\n", "gave up"},
        {"", ""}}) {
    EXPECT_EQ(MessageOf({.errors = errors}), message);
  }
}

TEST(QuotingTest, AQuoteKeepsTheMessageAndTheEndOfALongTrace) {
  std::string errors = "noise\nError: lost\n";
  for (int frame = 1; frame <= 30; ++frame) errors += " at " + std::to_string(frame) + '\n';
  const std::vector<std::string> quoted = Quoted({.output = "hello\n", .errors = errors});
  ASSERT_EQ(quoted.size(), 16U);
  EXPECT_THAT(std::vector(quoted.begin(), quoted.begin() + 7),
              testing::ElementsAre("| hello", "| Error: lost", "|  at 1", "|  at 2", "|  at 3",
                                   "...", "|  at 21"));
}

TEST(QuotingTest, SilenceAndRefusedRequestsAreSaid) {
  EXPECT_THAT(Quoted({.refusals = {"SendMessage"}}),
              testing::ElementsAre("It printed nothing.",
                                   "Growler refused SendMessage, which it does not serve."));
}

}  // namespace
}  // namespace growler::race
