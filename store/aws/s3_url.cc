#include "store/aws/s3_url.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "core/base/check.h"
#include "core/base/text.h"

namespace growler {

bool IsS3Url(std::string_view url) {
  return std::ranges::any_of(std::array{"s3://", "s3a://", "s3n://"}, [&](std::string_view start) {
    return EqualsIgnoringCase(url.substr(0, start.size()), start);
  });
}

Result<std::string> S3PathOf(std::string_view url) {
  std::string_view path = IsS3Url(url) ? url.substr(url.find('/') + 2) : "";
  if (path.ends_with('/')) path.remove_suffix(1);
  const std::string_view bucket = path.substr(0, path.find('/'));
  const auto in_name = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '-' || c == '_';
  };
  if (bucket.empty() || !std::ranges::all_of(bucket, in_name)) {
    return Fail(ErrorCode::kInvalidArgument, "{} is not a URL such as s3://bucket/folder", url);
  }
  const std::string enclosed = fmt::format("/{}/", path);
  for (const std::string_view part : {"//", "/./", "/../", "\\"}) {
    if (enclosed.find(part) != std::string::npos) {
      return Fail(ErrorCode::kInvalidArgument, "{} must not hold '{}'", url, part);
    }
  }
  if (path.find('\0') != std::string_view::npos) {
    return Fail(ErrorCode::kInvalidArgument, "A file's name must not hold a NUL");
  }
  return std::string(path);
}

}  // namespace growler
