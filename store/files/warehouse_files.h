#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "growler/local_files.h"
#include "store/aws/s3_files.h"
#include "store/aws/s3_url.h"

namespace growler {

// Sends s3://, s3a:// and s3n:// URLs to S3, and everything else to the local disk.
class WarehouseFiles final : public Files {
 public:
  explicit WarehouseFiles(std::string s3_endpoint = "", std::string s3_region = "",
                          AwsCredentials keys = {})
      : s3_(std::move(s3_endpoint), std::move(s3_region), std::move(keys)) {}

  // For an S3 URL, loads the Arrow module and checks that the bucket answers. A program with
  // threads calls this first, for the reason given at PrepareForArrow.
  Status Prepare(std::string_view url) { return IsS3Url(url) ? s3_.Probe(url) : Status(); }

  Result<std::string> Read(std::string_view url) override { return For(url).Read(url); }
  Result<std::size_t> SizeOf(std::string_view url) override { return For(url).SizeOf(url); }
  Status Create(std::string_view url, std::string_view contents) override {
    return For(url).Create(url, contents);
  }
  Result<std::vector<std::string>> List(std::string_view folder) override {
    return For(folder).List(folder);
  }
  Status Delete(std::string_view url) override { return For(url).Delete(url); }

 private:
  Files& For(std::string_view url) { return IsS3Url(url) ? static_cast<Files&>(s3_) : local_; }

  LocalFiles local_;
  S3Files s3_;
};

}  // namespace growler
