// One connection of the Arrow module to an object store.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/check.h"
#include "store/arrow/arrow_loader.h"
#include "store/http/curl.h"

namespace growler {

class ArrowClient {
 public:
  using Pieces = std::vector<std::string>;

  // `open` calls one of the module's functions of that name. `server` is for messages.
  template <typename Open>
  static Result<std::shared_ptr<const ArrowClient>> Connect(std::string server, const Open& open) {
    GROWLER_ASSIGN_OR_RETURN(const GrowlerArrow* arrow, LoadArrow());
    const SignalsBlocked blocked;
    GrowlerStore* handle = nullptr;
    Pieces cause;
    if (open(*arrow, &handle, SinkFor(cause)) != GrowlerOutcome::kDone) {
      return Fail(ErrorCode::kIo, "Cannot use {}: {}", server, cause.empty() ? "" : cause.back());
    }
    return std::make_shared<const ArrowClient>(*arrow, handle, std::move(server));
  }

  ArrowClient(const GrowlerArrow& arrow, GrowlerStore* handle, std::string server)
      : arrow_(arrow), handle_(handle, arrow.close), server_(std::move(server)) {}

  // What the module gave to the sink of `call`. `path` is "bucket/key".
  template <typename Call>
  Result<Pieces> Ask(std::string_view verb, std::string_view url, const std::string& path,
                     const Call& call) const {
    Pieces pieces;
    switch (call(arrow_, handle_.get(), path.c_str(), SinkFor(pieces))) {
      case GrowlerOutcome::kDone:
        return pieces;
      case GrowlerOutcome::kNotFound:
        return Fail(ErrorCode::kFileNotFound, "No such {}: {}", NamesKey(path) ? "file" : "bucket",
                    url);
      case GrowlerOutcome::kExists:
        return Fail(ErrorCode::kFileExists, "File already exists: {}", url);
      case GrowlerOutcome::kFailed:
        break;
    }
    return Fail(ErrorCode::kIo, "Cannot {} {} at {}: {}", verb, url, server_, pieces.back());
  }

  [[nodiscard]] Result<std::string> Read(std::string_view url, const std::string& path) const {
    const auto read = [](const GrowlerArrow& arrow, auto... rest) { return arrow.read(rest...); };
    GROWLER_ASSIGN_OR_RETURN(Pieces pieces, Ask("read", url, path, read));
    return std::move(pieces.front());
  }

  // A bucket alone is never a file.
  static bool NamesKey(std::string_view path) { return path.find('/') != std::string_view::npos; }

 private:
  static GrowlerSink SinkFor(Pieces& pieces) {
    return {&pieces, [](void* context, const char* data, std::size_t size) noexcept {
              static_cast<Pieces*>(context)->emplace_back(data, size);
            }};
  }

  const GrowlerArrow& arrow_;
  Owned<GrowlerStore> handle_;
  std::string server_;
};

}  // namespace growler
