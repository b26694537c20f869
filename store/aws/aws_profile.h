// The INI dialect of ~/.aws/credentials and ~/.aws/config.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "growler/result.h"

namespace growler {

// Keys are in lower case. A profile's nested block, such as `s3 =`, is left out.
using AwsProfile = std::map<std::string, std::string, std::less<>>;
using AwsProfiles = std::map<std::string, AwsProfile, std::less<>>;

// A config file says [profile NAME], and has other sections too. A credentials file says [NAME].
// kServices reads a config file's [services NAME] instead, with keys such as "s3.endpoint_url".
enum class AwsFile : std::uint8_t { kCredentials, kConfig, kServices };

// An error gives the number of the line, and never its text, which may be a secret.
Result<AwsProfiles> ParseAwsProfiles(std::string_view text, AwsFile kind);

}  // namespace growler
