#include "tools/race/process/quick_start.h"

#include <gtest/gtest.h>

namespace growler::race {
namespace {

TEST(WithoutShell, OneProgramTakesThePlaceOfTheShell) {
  EXPECT_EQ(WithoutShell("/bin/echo a 'b; c' \"d | $E\" f\\;\n", "/"),
            "exec /bin/echo a 'b; c' \"d | $E\" f\\;");
  EXPECT_EQ(WithoutShell("A=1  B=x/y bin/echo", "/"), "A=1  B=x/y exec bin/echo");
  EXPECT_EQ(WithoutShell("sh -c 'a `b`'", "/"), "exec sh -c 'a `b`'");
}

TEST(WithoutShell, TheShellStaysIfItMayHaveMoreToDo) {
  for (const char* command :
       {"sh a; sh b", "sh a && sh b", "sh a | cat", "sh a\nsh b", "sh a >b", "sh \"$(a)\"",
        "sh \"`a`\"", "! sh a", ". ./a", "eval 'sh a; sh b'", "$A b", "A='b sh' c", "A=1", ""}) {
    EXPECT_EQ(WithoutShell(command, "/"), command);
  }
}

}  // namespace
}  // namespace growler::race
