#include "store/os/local_path.h"

#include <optional>
#include <string>
#include <system_error>

#include <strings.h>

#include "core/base/check.h"

namespace growler {
namespace {

namespace fs = std::filesystem;

std::optional<fs::path> Resolve(std::string_view url) {
  const Result<fs::path> path = PathOf(url);
  if (!path) return std::nullopt;
  std::error_code error;
  fs::path resolved = fs::absolute(*path, error);
  if (!error) resolved = fs::weakly_canonical(resolved, error);
  return error ? std::nullopt : std::optional(resolved);
}

}  // namespace

Result<fs::path> PathOf(std::string_view url) {
  if (url.empty() || url.find('\0') != std::string_view::npos) {
    return Fail(ErrorCode::kInvalidArgument, "A file's name must not be empty or hold a NUL");
  }
  const std::size_t slash = url.find('/');
  if (slash == 0 || slash == std::string_view::npos || url[slash - 1] != ':') return fs::path(url);

  const std::string scheme(url.substr(0, slash - 1));
  if (strcasecmp(scheme.c_str(), "file") != 0) {
    return Fail(ErrorCode::kInvalidArgument,
                "The scheme '{}' is not supported, only paths and file: URLs: {}", scheme, url);
  }
  std::string_view path = url.substr(slash);
  if (path.starts_with("//")) {
    const std::string_view host = path.substr(2, path.find('/', 2) - 2);
    if (!host.empty() && host != "localhost") {
      return Fail(ErrorCode::kInvalidArgument,
                  "{} names the host '{}'; a local URL starts with file:///", url, host);
    }
    path.remove_prefix(2 + host.size());
  }
  return fs::path(path);
}

bool IsSameLocation(std::string_view left, std::string_view right) {
  if (left == right) return true;
  const std::optional<fs::path> resolved = Resolve(left);
  return resolved && resolved == Resolve(right);
}

}  // namespace growler
