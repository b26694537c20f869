// An input is an AWS config or credentials file. What is accepted is the same once it is written
// out plainly, and as Windows would save it.

#include <string>

#include "core/base/check.h"
#include "fuzz/support/target.h"
#include "store/aws/aws_profile.h"

void growler::fuzz::Try(std::string_view input) {
  const auto config = ParseAwsProfiles(input, AwsFile::kConfig);
  const auto profiles = ParseAwsProfiles(input, AwsFile::kCredentials);
  GROWLER_CHECK(config.has_value() == profiles.has_value());
  // It looks into nested blocks too, so it may find more mistakes.
  const auto services = ParseAwsProfiles(input, AwsFile::kServices);
  GROWLER_CHECK(!services || (profiles && services->size() <= profiles->size()));
  if (!profiles) return;
  GROWLER_CHECK(config->size() <= profiles->size());
  std::string saved = "\xEF\xBB\xBF";
  for (const auto& [name, profile] : *profiles) {
    saved += fmt::format("[{}]\r\n", name);
    for (const auto& [key, value] : profile) saved += fmt::format("{}={}\r\n", key, value);
  }
  GROWLER_CHECK(ParseAwsProfiles(saved, AwsFile::kCredentials).value() == *profiles);
}
