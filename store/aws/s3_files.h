#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "growler/files.h"
#include "store/arrow/arrow_client.h"
#include "store/aws/credentials_provider.h"
#include "store/http/http_client.h"

namespace growler {

// Objects in S3 or a compatible server, through the Arrow module. That cannot make a write
// conditional, so Create sends its own request.
class S3Files final : public Files {
 public:
  // An empty endpoint means that of AWS's settings, or else Amazon's. An empty
  // region means that of AWS's settings, or else us-east-1. Empty keys mean those of the settings.
  S3Files(std::string endpoint, std::string region, AwsCredentials keys = {})
      : endpoint_(std::move(endpoint)), region_(std::move(region)) {
    if (!keys.access_key.empty()) credentials_ = CredentialsProvider(std::move(keys));
  }

  // Whether the URL's bucket exists and answers.
  Status Probe(std::string_view url);

  Result<std::string> Read(std::string_view url) override;
  Result<std::size_t> SizeOf(std::string_view url) override;
  Status Create(std::string_view url, std::string_view contents) override;
  Result<std::vector<std::string>> List(std::string_view folder) override;
  Status Delete(std::string_view url) override;

  // A new one whenever the keys have changed.
  Result<std::shared_ptr<const ArrowClient>> CurrentClient();

 private:
  Status ReadSettings();
  Result<HttpResponse> PutIfAbsent(const std::string& path, std::string_view contents);
  // What the module gave to the sink of `call`.
  template <typename Call>
  Result<std::vector<std::string>> Ask(std::string_view verb, std::string_view url,
                                       const Call& call);

  std::mutex mutex_;
  std::string endpoint_;
  std::string region_;
  std::optional<CredentialsProvider> credentials_;
  std::shared_ptr<const ArrowClient> client_;
  AwsCredentials client_keys_;
  std::unique_ptr<HttpClient> http_;
};

}  // namespace growler
