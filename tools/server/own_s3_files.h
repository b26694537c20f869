#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "growler/files.h"
#include "growler/local_files.h"
#include "tools/server/hosted_database.h"

namespace growler::server {

// Files in one database's own S3, and on the local disk for any URL that is not S3's.
class OwnS3Files final : public Files {
 public:
  OwnS3Files(HostedDatabase& database, Env& env) : database_(database), env_(env) {}

  // Unless it exists.
  Status MakeBucket(const std::string& name);

  Result<std::string> Read(std::string_view url) override;
  Result<std::size_t> SizeOf(std::string_view url) override;
  Status Create(std::string_view url, std::string_view contents) override;
  Result<std::vector<std::string>> List(std::string_view folder) override;
  Status Delete(std::string_view url) override;

 private:
  // Again and again under chaos. A 404 is kFileNotFound.
  Result<HttpResponse> Send(const s3::Request& request, std::string_view url);
  Result<HttpResponse> Send(s3::Operation operation, std::string_view url);

  HostedDatabase& database_;
  Env& env_;
  LocalFiles local_;
};

}  // namespace growler::server
