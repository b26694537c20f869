#include "store/files/lake_folders.h"

#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "core/base/parse_number.h"
#include "core/base/text.h"
#include "core/catalog/metadata/names.h"
#include "store/aws/s3_url.h"
#include "store/os/local_path.h"

namespace growler {
namespace {

// Nothing for what is neither a file nor a folder, such as a link that leads nowhere.
std::optional<lake::FolderEntry> EntryOf(DIR* folder, const std::filesystem::path& path,
                                         const dirent& found, lake::Folders::Times times) {
  lake::FolderEntry entry{found.d_name, found.d_type == DT_DIR};
  if (entry.is_folder || (found.d_type == DT_REG && times == lake::Folders::Times::kNotNeeded))
    return entry;
  struct stat status{};
  if (fstatat(dirfd(folder), found.d_name, &status, 0) != 0) {
    // Opening it will say what is wrong.
    return errno == ENOENT ? std::nullopt
                           : std::optional(lake::FolderEntry{entry.name, found.d_type != DT_REG});
  }
  entry.is_folder = S_ISDIR(status.st_mode);
  entry.modified = (status.st_mtim.tv_sec * 1000) + (status.st_mtim.tv_nsec / 1'000'000);
  std::error_code vanished;
  if (entry.is_folder && is_symlink(path / entry.name, vanished))
    entry.link_target = canonical(path / entry.name, vanished);
  return entry.is_folder || S_ISREG(status.st_mode) ? std::optional(entry) : std::nullopt;
}

Result<lake::FolderListing> OpenLocalFolder(std::string_view url, lake::Folders::Times times) {
  GROWLER_ASSIGN_OR_RETURN(const std::filesystem::path path, PathOf(fmt::format("{}/", url)));
  const auto failure = [&] {
    return Fail(errno == ENOENT ? ErrorCode::kFileNotFound : ErrorCode::kIo, "Cannot list {}: {}",
                url, std::generic_category().message(errno));
  };
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path.c_str()), closedir);
  struct stat status{};
  if (!folder || fstat(dirfd(folder.get()), &status) != 0) return failure();
  lake::FolderListing listing{.identity = fmt::format("{:x} {:x}", status.st_dev, status.st_ino)};
  while (true) {
    errno = 0;
    // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread has this stream.
    const dirent* found = readdir(folder.get());
    if (found == nullptr && errno != 0) return failure();
    if (found == nullptr) return listing;
    if (const std::string_view name = found->d_name; name == "." || name == "..") continue;
    if (auto entry = EntryOf(folder.get(), path, *found, times))
      listing.entries.push_back(std::move(*entry));
  }
}

Result<std::shared_ptr<const ArrowClient>> ConnectToGcs(const StoreAccess::Gcs& access) {
  std::string key;
  if (!access.key_file.empty()) {
    GROWLER_ASSIGN_OR_RETURN(key, LocalFiles().Read(access.key_file));
  }
  const std::string endpoint(catalog::WithoutTrailingSlashes(access.endpoint));
  if (!endpoint.empty()) GROWLER_RETURN_IF_ERROR(IsLoopbackUrl(endpoint));
  const GrowlerGcsOptions options{endpoint.c_str(), access.project.c_str(), key.c_str()};
  return ArrowClient::Connect(
      endpoint.empty() ? "Google Cloud Storage" : endpoint,
      [&](const GrowlerArrow& arrow, auto... rest) { return arrow.open_gcs(&options, rest...); });
}

Result<std::shared_ptr<const ArrowClient>> ConnectToAzure(StoreAccess::Azure access,
                                                          const std::string& account) {
  const auto inherit = [](std::string& setting, const char* variable) {
    // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets it.
    if (const char* value = std::getenv(variable); value != nullptr && setting.empty())
      setting = value;
  };
  inherit(access.account_key, "AZURE_STORAGE_KEY");
  if (access.account_key.empty())
    inherit(access.connection_string, "AZURE_STORAGE_CONNECTION_STRING");
  std::string signature;
  for (std::string_view rest = access.connection_string; !rest.empty();) {
    std::string_view value = TakeUntil(";", rest);
    const std::string key = ToLowerAscii(TakeUntil("=", value));
    if (key == "accountname") access.account = value;
    if (key == "accountkey") access.account_key = value;
    if (key == "sharedaccesssignature") signature = value;
    if (key == "blobendpoint" && access.endpoint.empty() &&
        value.find(".blob.core.windows.net") == std::string_view::npos)
      access.endpoint = value;
  }
  if (!access.account.empty() && access.account != account) {
    return BadArgument("The credentials are for the Azure account {}, not {}", access.account,
                       account);
  }
  std::string endpoint(catalog::WithoutTrailingSlashes(access.endpoint));
  if (endpoint.ends_with('/' + account)) endpoint.resize(endpoint.rfind('/'));
  if (!endpoint.empty()) GROWLER_RETURN_IF_ERROR(IsLoopbackUrl(endpoint));
  const GrowlerAzureOptions options{endpoint.c_str(),
                                    account.c_str(),
                                    access.account_key.c_str(),
                                    signature.c_str(),
                                    access.tenant_id.c_str(),
                                    access.client_id.c_str(),
                                    access.client_secret.c_str()};
  return ArrowClient::Connect(
      endpoint.empty() ? "Azure's account " + account : endpoint,
      [&](const GrowlerArrow& arrow, auto... rest) { return arrow.open_azure(&options, rest...); });
}

}  // namespace

Result<std::shared_ptr<const ArrowClient>> LakeFolders::ClientFor(const std::string& account) {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<const ArrowClient>& client = clients_[account];
  if (!client) {
    GROWLER_ASSIGN_OR_RETURN(client, account.empty() ? ConnectToGcs(access_.gcs)
                                                     : ConnectToAzure(access_.azure, account));
  }
  return client;
}

Result<LakeFolders::Remote> LakeFolders::RemoteOf(std::string_view url) {
  Remote remote;
  if (url.starts_with('/') || url.starts_with("file:")) return remote;
  if (IsS3Url(url)) {
    GROWLER_ASSIGN_OR_RETURN(remote.path, S3PathOf(url));
    GROWLER_ASSIGN_OR_RETURN(remote.client, s3_.CurrentClient());
    return remote;
  }
  std::string_view rest = url;
  const std::string scheme = ToLowerAscii(TakeUntil("://", rest));
  std::string account;
  remote.path = rest;
  if (scheme != "gs") {
    std::string_view host = TakeUntil("/", rest);
    const bool is_abfs = scheme == "abfss" || scheme == "abfs";
    remote.path = is_abfs ? fmt::format("{}/{}", TakeUntil("@", host), rest) : std::string(rest);
    account = TakeUntil(".", host);
    if (!(is_abfs || scheme == "https") || account.empty() ||
        (host != "dfs.core.windows.net" && host != "blob.core.windows.net")) {
      return BadArgument(
          "{} is neither a path nor a URL of the forms s3://, s3a://, gs://, "
          "abfss://CONTAINER@ACCOUNT.dfs.core.windows.net or "
          "https://ACCOUNT.blob.core.windows.net/CONTAINER",
          url);
    }
  }
  remote.path.resize(catalog::WithoutTrailingSlashes(remote.path).size());
  if (remote.path.empty()) return BadArgument("{} names no bucket or container", url);
  GROWLER_ASSIGN_OR_RETURN(remote.client, ClientFor(account));
  return remote;
}

Result<lake::FolderListing> LakeFolders::Open(std::string_view folder, Times times) {
  GROWLER_ASSIGN_OR_RETURN(const Remote remote, RemoteOf(folder));
  if (!remote.client) return OpenLocalFolder(folder, times);
  const auto list = [](const GrowlerArrow& arrow, auto... rest) {
    return arrow.list_folder(rest...);
  };
  const auto pieces = remote.client->Ask("list", folder, remote.path, list);
  if (!pieces && pieces.error().code == ErrorCode::kFileNotFound) {
    return Fail(ErrorCode::kFileNotFound, "Cannot list {}: there is nothing below it", folder);
  }
  if (!pieces) return Failure(pieces.error());
  lake::FolderListing listing;
  for (std::string_view piece : *pieces) {
    const std::string_view time = TakeUntil(" ", piece);
    if (piece.empty()) continue;
    const auto modified = ParseNumber<std::int64_t>(time.empty() ? "0" : time);
    if (!modified) {
      return Fail(ErrorCode::kIo, "Cannot list {}: the time of {} is {:?}", folder, piece, time);
    }
    listing.entries.push_back(
        {.name = std::string(piece), .is_folder = time.empty(), .modified = *modified});
  }
  return listing;
}

Result<std::string> LakeFolders::Read(std::string_view url) {
  GROWLER_ASSIGN_OR_RETURN(const Remote remote, RemoteOf(url));
  return remote.client ? remote.client->Read(url, remote.path) : local_.Read(url);
}

}  // namespace growler
