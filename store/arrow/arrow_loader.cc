#include "store/arrow/arrow_loader.h"

#include <cstdlib>
#include <filesystem>

#include <dlfcn.h>

#include "core/base/check.h"
#include "store/os/paths.h"

namespace growler {
namespace {

constexpr const char* kModuleName = "growler-arrow.so";

std::filesystem::path ModulePath() {
  const char* chosen = std::getenv("GROWLER_ARROW_MODULE");
  if (chosen != nullptr && *chosen != '\0') return chosen;
  std::error_code ignored;
  const auto folder = ProgramPath().parent_path();
  const auto installed = folder.parent_path() / "lib/growler" / kModuleName;
  const auto beside = folder / kModuleName;
  const bool use_installed = !exists(beside, ignored) && exists(installed, ignored);
  return use_installed ? installed : beside;
}

}  // namespace

void PrepareForArrow() {
  // The module gives the SDK all that it would ask that service for. This is in case it asks
  // anyway. NOLINTNEXTLINE(concurrency-mt-unsafe): see the header.
  [[maybe_unused]] static const int kSet = setenv("AWS_EC2_METADATA_DISABLED", "true", 1);
}

Result<const GrowlerArrow*> LoadArrow() {
  PrepareForArrow();
  const std::filesystem::path path = ModulePath();
  const SignalsBlocked blocked;
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    return Fail(ErrorCode::kIo,
                "S3 and lake tables need Growler's Arrow module, which cannot be loaded: {}. To "
                "build it, run `GROWLER_WITH_ARROW=1 tools/run --version` in a checkout. If it is "
                "elsewhere, set GROWLER_ARROW_MODULE to its path",
                dlerror());
  }
  auto* entry =
      reinterpret_cast<decltype(&GrowlerArrowModule)>(dlsym(library, "GrowlerArrowModule"));
  if (entry == nullptr || entry()->version != kGrowlerArrowVersion) {
    return Fail(ErrorCode::kIo, "{} is not the Arrow module of this release", path.native());
  }
  return entry();
}

}  // namespace growler
