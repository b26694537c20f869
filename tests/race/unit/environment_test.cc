#include "tools/race/process/environment.h"

#include <map>
#include <string>
#include <utility>
#include <vector>

#include <gmock/gmock.h>
#include <unistd.h>

namespace growler::race {
namespace {

using testing::IsSupersetOf;

// What a program gets from a process that has only the `inherited` variables.
std::vector<std::string> Passed(std::vector<std::string> inherited,
                                const std::map<std::string, std::string>& own = {}) {
  std::vector<char*> entries(inherited.size() + 1);
  for (std::size_t i = 0; i < inherited.size(); ++i) entries[i] = inherited[i].data();
  char** const real = std::exchange(environ, entries.data());
  std::vector<std::string> passed = EnvironmentFor("http://127.0.0.1:1", own);
  environ = real;
  return passed;
}

TEST(EnvironmentTest, NothingOfTheUsersAccountIsPassedOn) {
  const std::vector<std::string> passed =
      Passed({"AWS_PROFILE=mine", "AWS_SESSION_TOKEN=mine", "AWS_SECRET_ACCESS_KEY=mine",
              "AWS_ROLE_ARN=mine", "AWS_CONFIG_FILE=mine", "AWS_ENDPOINT_URL_S3=mine"});
  EXPECT_THAT(passed, testing::Each(testing::Not(testing::HasSubstr("mine"))));
  EXPECT_THAT(
      passed,
      IsSupersetOf({"AWS_ENDPOINT_URL=http://127.0.0.1:1", "AWS_ENDPOINT_URL_S3=http://127.0.0.1:1",
                    "AWS_ACCESS_KEY_ID=growler", "AWS_EC2_METADATA_DISABLED=true"}));
}

TEST(EnvironmentTest, OtherVariablesStayUnlessTheProgramHasItsOwn) {
  EXPECT_THAT(Passed({"FLAGS=a=b", "PYTHONHASHSEED=7", "ACTOR=old"}, {{"ACTOR", "bob"}}),
              IsSupersetOf({"FLAGS=a=b", "PYTHONHASHSEED=7", "PYTHONUNBUFFERED=1", "ACTOR=bob"}));
}

TEST(EnvironmentTest, NoProxyStandsBeforeTheEndpoint) {
  EXPECT_THAT(Passed({}), IsSupersetOf({"no_proxy=127.0.0.1", "NO_PROXY=127.0.0.1"}));
  EXPECT_THAT(Passed({"NO_PROXY=local"}), testing::Contains("no_proxy=local,127.0.0.1"));
  EXPECT_THAT(Passed({"no_proxy=*"}), testing::Contains("NO_PROXY=*"));
}

}  // namespace
}  // namespace growler::race
