#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "growler/files.h"

namespace growler {

// Keeps every call inside the locations that the operator allowed. Symbolic links are resolved just
// before the call, so this does not stop a local process that swaps one in at that moment.
class AllowListedFiles final : public Files {
 public:
  // A root is an absolute path, a file: URL or an S3 URL, and need not exist. An `excluded` path is
  // refused even inside a root, unless another root lies deeper still. `inner` must outlive this.
  static Result<std::unique_ptr<AllowListedFiles>> Around(Files& inner,
                                                          const std::vector<std::string>& roots,
                                                          const std::vector<std::string>& excluded);

  // The same locations, of other files.
  [[nodiscard]] AllowListedFiles Over(Files& inner) const {
    AllowListedFiles copy = *this;
    copy.inner_ = &inner;
    return copy;
  }

  // kAccessDenied unless `url` is a root or lies below one.
  Status Admit(std::string_view url) const;

  Result<std::string> Read(std::string_view url) override;
  Result<std::size_t> SizeOf(std::string_view url) override;
  Status Create(std::string_view url, std::string_view contents) override;
  // Leaves out what would not be admitted.
  Result<std::vector<std::string>> List(std::string_view folder) override;
  Status Delete(std::string_view url) override;

 private:
  explicit AllowListedFiles(Files& inner) : inner_(&inner) {}

  Status Check(std::string_view url, bool changing) const;
  [[nodiscard]] bool Holds(std::string_view place) const;

  Files* inner_;
  // Each is a path without links or "s3://bucket/key", and ends with a slash.
  std::vector<std::string> roots_;
  std::vector<std::string> excluded_;
  // Where the roots' own names are, which differs for a root that is a link.
  std::vector<std::string> root_names_;
};

}  // namespace growler
