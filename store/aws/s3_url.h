// The ways to name an object in S3.
#pragma once

#include <string>
#include <string_view>

#include "growler/result.h"

namespace growler {

// Whether the scheme is s3, or Hadoop's s3a or s3n.
bool IsS3Url(std::string_view url);

// "bucket/key" or "bucket", without a closing slash, and not percent-decoded. Some servers take a
// key for a path, so one that they might tidy into another gives kInvalidArgument.
Result<std::string> S3PathOf(std::string_view url);

}  // namespace growler
