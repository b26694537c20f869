#include "tools/server/table_gate.h"

#include <deque>
#include <string>

#include <gtest/gtest.h>

namespace growler::server {
namespace {

// Each request is a letter, which it adds to `ran_`.
class TableGateTest : public testing::Test {
 protected:
  void Write(char letter, const std::vector<std::string_view>& tables, bool slow = false) {
    gate_.WriteItems(tables, slow, [this, letter] { ran_ += letter; });
  }

  void Change(char letter, std::string_view table) {
    gate_.ChangeTable(table, [this, letter] { ran_ += letter; });
  }

  void RunHandedOff() {
    for (; !handed_off_.empty(); handed_off_.pop_front()) handed_off_.front()();
  }

  std::string ran_;
  std::deque<TableGate::Work> handed_off_;
  TableGate gate_{[this](TableGate::Work work) { handed_off_.push_back(std::move(work)); }};
};

TEST_F(TableGateTest, OnlyWritesToAChangingTableWaitAndTheyTakeNoThread) {
  Change('A', "busy");
  Write('b', {"busy"});
  Write('c', {"other", "busy"}, /*slow=*/true);
  Write('d', {"other"});
  EXPECT_EQ(ran_, "d");
  EXPECT_EQ(handed_off_.size(), 1U);
  RunHandedOff();
  Write('e', {"busy"});
  EXPECT_EQ(ran_, "dAbce");
}

TEST_F(TableGateTest, AChangeWaitsForTheWritesBeforeIt) {
  Write('a', {"busy"}, /*slow=*/true);
  Change('B', "busy");
  Write('c', {"busy"});
  EXPECT_EQ(handed_off_.size(), 1U);
  RunHandedOff();
  EXPECT_EQ(ran_, "aBc");
}

TEST_F(TableGateTest, ChangesTakeTurnsAndLetWaitingWritesIn) {
  Change('A', "busy");
  Change('B', "busy");
  Change('C', "other");
  Write('d', {"busy"});
  EXPECT_EQ(handed_off_.size(), 1U);
  RunHandedOff();
  EXPECT_EQ(ran_, "AdBC");
}

}  // namespace
}  // namespace growler::server
