#include "store/files/allow_listed_files.h"

#include <algorithm>
#include <cerrno>
#include <climits>
#include <filesystem>

#include <unistd.h>

#include "core/base/check.h"
#include "store/aws/s3_url.h"
#include "store/os/local_path.h"
#include "store/os/paths.h"

namespace growler {
namespace {

constexpr int kMaxLinks = 40;  // As in Linux.

// Both end with a slash, so that a prefix is a whole number of segments.
struct Whereabouts {
  std::string name;    // What deleting removes.
  std::string target;  // What reading reaches.
};

// Walks `path` from the folder `place`. Unlike realpath, follows links to what does not exist yet.
Status FollowLinks(std::string& place, const std::filesystem::path& path, int& links) {
  if (path.is_absolute()) place = "/";
  for (const std::filesystem::path& segment : path.relative_path()) {
    if (segment.empty() || segment == ".") continue;
    if (segment == "..") {
      if (place != "/") place.resize(place.rfind('/', place.size() - 2) + 1);
      continue;
    }
    const std::string next = place + segment.native();
    std::string target(PATH_MAX, '\0');
    const ssize_t size = readlink(next.c_str(), target.data(), target.size());
    if (size < 0 && (errno == EINVAL || errno == ENOENT || errno == ENOTDIR)) {
      place = next + '/';
    } else if (size < 0 || ++links > kMaxLinks) {
      return Fail(ErrorCode::kInvalidArgument, "{} cannot be resolved: {}", next,
                  std::generic_category().message(size < 0 ? errno : ELOOP));
    } else {
      target.resize(static_cast<std::size_t>(size));
      GROWLER_RETURN_IF_ERROR(FollowLinks(place, target, links));
    }
  }
  return {};
}

Result<Whereabouts> Locate(std::string_view url) {
  if (IsS3Url(url)) {
    GROWLER_ASSIGN_OR_RETURN(const std::string path, S3PathOf(url));
    const std::string place = fmt::format("s3://{}/", path);
    return Whereabouts{place, place};
  }
  GROWLER_ASSIGN_OR_RETURN(const std::filesystem::path path, PathOf(url));
  if (!path.is_absolute()) return Fail(ErrorCode::kInvalidArgument, "{} is a relative path", url);
  std::string plain = "/";
  for (const std::filesystem::path& segment : path) {
    const std::string& text = segment.native();
    if (text == "..") return Fail(ErrorCode::kInvalidArgument, "{} must not hold '..'", url);
    if (!text.empty() && text != "." && text[0] != '/') plain.append(text).push_back('/');
  }
  if (plain == "/") return Whereabouts{plain, plain};
  const std::string bare = plain.substr(0, plain.size() - 1);
  if (HasNoLinks(bare)) return Whereabouts{plain, plain};

  const std::size_t last = bare.rfind('/') + 1;
  Whereabouts found;
  int links = 0;
  GROWLER_RETURN_IF_ERROR(FollowLinks(found.target, bare.substr(0, last), links));
  found.name = found.target + plain.substr(last);
  GROWLER_RETURN_IF_ERROR(FollowLinks(found.target, bare.substr(last), links));
  return found;
}

Status CheckSegmentLengths(std::string_view url) {
  for (const std::filesystem::path& segment : std::filesystem::path(url)) {
    if (segment.native().size() <= NAME_MAX) continue;
    return Fail(ErrorCode::kInvalidArgument, "A local folder's name may have {} bytes, unlike {}",
                NAME_MAX, segment.native());
  }
  return {};
}

// The length of the longest of `folders` that holds `place`, or zero.
std::size_t DeepestHolder(const std::vector<std::string>& folders, std::string_view place) {
  std::size_t deepest = 0;
  for (const std::string& folder : folders) {
    if (place.starts_with(folder)) deepest = std::max(deepest, folder.size());
  }
  return deepest;
}

}  // namespace

Result<std::unique_ptr<AllowListedFiles>> AllowListedFiles::Around(
    Files& inner, const std::vector<std::string>& roots, const std::vector<std::string>& excluded) {
  std::unique_ptr<AllowListedFiles> fence(new AllowListedFiles(inner));
  for (const std::string& root : roots) {
    GROWLER_ASSIGN_OR_RETURN(Whereabouts found, Locate(root));
    fence->roots_.push_back(std::move(found.target));
    fence->root_names_.push_back(std::move(found.name));
  }
  for (const std::string& path : excluded) {
    std::error_code error;
    const std::filesystem::path absolute = std::filesystem::absolute(path, error);
    if (error) return Fail(ErrorCode::kIo, "Cannot resolve {}: {}", path, error.message());
    int links = 0;
    GROWLER_RETURN_IF_ERROR(FollowLinks(fence->excluded_.emplace_back(), absolute, links));
  }
  return fence;
}

bool AllowListedFiles::Holds(std::string_view place) const {
  return DeepestHolder(roots_, place) > DeepestHolder(excluded_, place);
}

Status AllowListedFiles::Check(std::string_view url, bool changing) const {
  if (url.size() > NAME_MAX && !IsS3Url(url)) GROWLER_RETURN_IF_ERROR(CheckSegmentLengths(url));
  const Result<Whereabouts> found = Locate(url);
  if (found && Holds(found->target)) {
    // A root's own name is an entry of the folder around it, which is not ours to change.
    const bool is_root = std::ranges::count(root_names_, found->name) > 0;
    if (is_root && !changing) return {};
    if (Holds(found->name) && !is_root) return {};
  }
  std::string why;
  if (!found) why = ": " + found.error().message;
  if (found && DeepestHolder(excluded_, found->target) > 0) why = ": it is in the data directory";
  return Fail(ErrorCode::kAccessDenied,
              "{} is outside the warehouse and the locations given with --allow-location{}", url,
              why);
}

Status AllowListedFiles::Admit(std::string_view url) const {
  return Check(url, /*changing=*/false);
}

Result<std::string> AllowListedFiles::Read(std::string_view url) {
  GROWLER_RETURN_IF_ERROR(Admit(url));
  return inner_->Read(url);
}

Result<std::size_t> AllowListedFiles::SizeOf(std::string_view url) {
  GROWLER_RETURN_IF_ERROR(Admit(url));
  return inner_->SizeOf(url);
}

Status AllowListedFiles::Create(std::string_view url, std::string_view contents) {
  GROWLER_RETURN_IF_ERROR(Check(url, /*changing=*/true));
  return inner_->Create(url, contents);
}

Result<std::vector<std::string>> AllowListedFiles::List(std::string_view folder) {
  GROWLER_RETURN_IF_ERROR(Admit(folder));
  GROWLER_ASSIGN_OR_RETURN(std::vector<std::string> urls, inner_->List(folder));
  std::erase_if(urls, [&](const std::string& url) { return !Admit(url); });
  return urls;
}

Status AllowListedFiles::Delete(std::string_view url) {
  GROWLER_RETURN_IF_ERROR(Check(url, /*changing=*/true));
  return inner_->Delete(url);
}

}  // namespace growler
