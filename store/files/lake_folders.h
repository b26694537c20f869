#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "core/discovery/folders.h"
#include "growler/local_files.h"
#include "store/aws/s3_files.h"

namespace growler {

// All may be empty. docs/reference/discovery.md says what stands in for each.
struct StoreAccess {
  struct S3 {
    std::string endpoint;
    std::string region;
    AwsCredentials keys;
  };
  struct Gcs {
    std::string endpoint;
    std::string project;
    std::string key_file;
  };
  struct Azure {
    std::string endpoint;
    std::string account;
    std::string account_key;
    std::string connection_string;
    std::string tenant_id;
    std::string client_id;
    std::string client_secret;
  };

  S3 s3;
  Gcs gcs;
  Azure azure;
};

// Local folders, S3, Google Cloud Storage and Azure's blobs, by the URL.
class LakeFolders final : public lake::Folders {
 public:
  explicit LakeFolders(StoreAccess access)
      : access_(std::move(access)), s3_(access_.s3.endpoint, access_.s3.region, access_.s3.keys) {}

  Result<lake::FolderListing> Open(std::string_view folder, Times times) override;
  Result<std::string> Read(std::string_view url) override;

 private:
  struct Remote {
    std::shared_ptr<const ArrowClient> client;  // Null for a local URL.
    std::string path;
  };

  Result<Remote> RemoteOf(std::string_view url);
  // `account` is empty for Google's.
  Result<std::shared_ptr<const ArrowClient>> ClientFor(const std::string& account);

  StoreAccess access_;
  LocalFiles local_;
  S3Files s3_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const ArrowClient>> clients_;
};

}  // namespace growler
