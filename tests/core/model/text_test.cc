#include "core/base/text.h"

#include <gtest/gtest.h>

namespace growler {
namespace {

using namespace std::string_view_literals;

TEST(EscapeControlsTest, LeavesPrintableTextAlone) {
  constexpr std::string_view kText = "a \"b\" \\n ~ \u00a0\u00e9 \u20ac \U0001F600";
  EXPECT_EQ(EscapeControls(kText), kText);
}

TEST(EscapeControlsTest, SpellsControlCharactersAsJsonDoes) {
  EXPECT_EQ(EscapeControls("\0\t\n\r\x1b[2J\x1f\x7f"sv), R"(\u0000\t\n\r\u001b[2J\u001f\u007f)");
  EXPECT_EQ(EscapeControls("\xc2\x80\xc2\x9b\xc2\x9f"), R"(\u0080\u009b\u009f)");
}

TEST(EscapeControlsTest, ShowsEachByteThatIsNotUtf8) {
  EXPECT_EQ(EscapeControls("\x9b|\xc0\x9b|\xe2\x82\x1b|\xc2"),
            R"(\x9b|\xc0\x9b|\xe2\x82\u001b|\xc2)");
}

}  // namespace
}  // namespace growler
