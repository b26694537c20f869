#include "store/arrow/module.h"

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <string_view>

#include <arrow/buffer.h>
#include <arrow/filesystem/s3fs.h>
#include <arrow/io/interfaces.h>

#include "store/arrow/guard.h"
#include "store/arrow/other_clouds.h"
#include "store/arrow/parquet.h"

struct GrowlerStore {
  std::shared_ptr<arrow::fs::FileSystem> files;
};

namespace {

using arrow::Status;
using growler::arrow_module::Give;
using growler::arrow_module::Guarded;

constexpr std::int64_t kMaxObjectBytes = std::int64_t{1} << 30;
constexpr double kConnectSeconds = 5;
constexpr double kStalledSeconds = 20;

// Three attempts. The SDK's own count depends on the environment, and can take minutes.
class FewRetries final : public arrow::fs::S3RetryStrategy {
 public:
  bool ShouldRetry(const AWSErrorDetail& error, std::int64_t retries) override {
    return error.should_retry && retries < 2;
  }
  std::int64_t CalculateDelayBeforeNextRetry(const AWSErrorDetail& /*error*/,
                                             std::int64_t retries) override {
    return 100 + (300 * retries);
  }
};

Status StartS3() {
  if (arrow::fs::IsS3Initialized()) return Status::OK();
  arrow::fs::S3GlobalOptions options = arrow::fs::S3GlobalOptions::Defaults();
  options.install_sigpipe_handler = true;
  return arrow::fs::InitializeS3(options);
}

arrow::fs::S3Options SettingsFor(const GrowlerS3Options& given) {
  auto options =
      arrow::fs::S3Options::FromAccessKey(given.access_key, given.secret_key, given.session_token);
  options.region = given.region;
  growler::arrow_module::SplitEndpoint(given.endpoint, options.scheme, options.endpoint_override);
  options.connect_timeout = kConnectSeconds;
  options.request_timeout = kStalledSeconds;
  options.retry_strategy = std::make_shared<FewRetries>();
  return options;
}

GrowlerOutcome OpenS3(const GrowlerS3Options* options, GrowlerStore** client, GrowlerSink sink) {
  return Guarded(sink, [&]() -> Status {
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    ARROW_RETURN_NOT_OK(StartS3());
    auto files = arrow::fs::S3FileSystem::Make(SettingsFor(*options));
    // Only now, so that it runs before the statics that the first client made are destroyed.
    [[maybe_unused]] static const int registered =
        std::atexit([] { (void)arrow::fs::EnsureS3Finalized(); });
    ARROW_RETURN_NOT_OK(files.status());
    *client = new GrowlerStore{*files};
    return Status::OK();
  });
}

template <auto Connect, typename Options>
GrowlerOutcome Open(const Options* options, GrowlerStore** client, GrowlerSink sink) {
  return Guarded(sink, [&]() -> Status {
    ARROW_ASSIGN_OR_RAISE(auto files, Connect(*options));
    *client = new GrowlerStore{std::move(files)};
    return Status::OK();
  });
}

void Close(GrowlerStore* client) { delete client; }

Status RequireFolder(arrow::fs::FileSystem& files, const char* path) {
  ARROW_ASSIGN_OR_RAISE(const auto info, files.GetFileInfo(path));
  return info.IsDirectory() ? Status::OK() : arrow::internal::IOErrorFromErrno(ENOENT, path);
}

GrowlerOutcome Probe(GrowlerStore* client, const char* path, GrowlerSink sink) {
  return Guarded(sink, [&] { return RequireFolder(*client->files, path); });
}

GrowlerOutcome Read(GrowlerStore* client, const char* path, GrowlerSink sink) {
  return Guarded(sink, [&]() -> Status {
    ARROW_ASSIGN_OR_RAISE(const auto file, client->files->OpenInputFile(path));
    ARROW_ASSIGN_OR_RAISE(const std::int64_t size, file->GetSize());
    if (size > kMaxObjectBytes) return Status::IOError("it is larger than 1 GB");
    ARROW_ASSIGN_OR_RAISE(const auto contents, file->Read(size));
    if (contents->size() != size) return Status::IOError("it changed while it was being read");
    Give(sink, std::string_view(*contents));
    return Status::OK();
  });
}

GrowlerOutcome SizeOf(GrowlerStore* client, const char* path, std::size_t* size, GrowlerSink sink) {
  return Guarded(sink, [&]() -> Status {
    ARROW_ASSIGN_OR_RAISE(const auto file, client->files->OpenInputFile(path));
    return file->GetSize().Value(size);
  });
}

GrowlerOutcome List(GrowlerStore* client, const char* path, GrowlerSink sink) {
  return Guarded(sink, [&]() -> Status {
    arrow::fs::FileSelector selector;
    selector.base_dir = path;
    selector.recursive = true;
    selector.allow_not_found = true;
    ARROW_ASSIGN_OR_RAISE(const auto entries, client->files->GetFileInfo(selector));
    for (const arrow::fs::FileInfo& entry : entries) {
      if (entry.IsFile()) Give(sink, entry.path());
    }
    return Status::OK();
  });
}

GrowlerOutcome ListFolder(GrowlerStore* client, const char* path, GrowlerSink sink) {
  return Guarded(sink, [&]() -> Status {
    arrow::fs::FileSelector selector;
    selector.base_dir = path;
    // Otherwise Arrow shows only those of Google's folders that have a marker object, and does not
    // tell a missing one from a failure.
    const bool is_google = client->files->type_name() == "gcs";
    selector.recursive = selector.allow_not_found = is_google;
    ARROW_ASSIGN_OR_RAISE(const auto entries, client->files->GetFileInfo(selector));
    if (is_google && entries.empty()) return RequireFolder(*client->files, path);
    const std::size_t name_at = selector.base_dir.size() + 1;
    std::set<std::string_view> folders;
    for (const arrow::fs::FileInfo& entry : entries) {
      const auto rest =
          std::string_view(entry.path()).substr(std::min(name_at, entry.path().size()));
      const std::string_view name = rest.substr(0, rest.find('/'));
      const auto time =
          std::chrono::floor<std::chrono::milliseconds>(entry.mtime().time_since_epoch());
      if (name.empty()) continue;
      if (entry.IsFile() && name == rest) {
        Give(sink, std::to_string(time.count()) + ' ' + std::string(name));
      } else if (folders.insert(name).second) {
        Give(sink, ' ' + std::string(name));
      }
    }
    return Status::OK();
  });
}

GrowlerOutcome Remove(GrowlerStore* client, const char* path, GrowlerSink sink) {
  return Guarded(sink, [&] { return client->files->DeleteFile(path); });
}

}  // namespace

const GrowlerArrow* GrowlerArrowModule() {
  static constexpr GrowlerArrow kModule{.version = kGrowlerArrowVersion,
                                        .open_s3 = OpenS3,
                                        .open_gcs = Open<growler::arrow_module::ConnectToGcs>,
                                        .open_azure = Open<growler::arrow_module::ConnectToAzure>,
                                        .close = Close,
                                        .probe = Probe,
                                        .read = Read,
                                        .size_of = SizeOf,

                                        .list = List,
                                        .list_folder = ListFolder,
                                        .remove = Remove,
                                        .write_parquet = growler::arrow_module::WriteParquet,
                                        .read_parquet = growler::arrow_module::ReadParquet};
  return &kModule;
}
