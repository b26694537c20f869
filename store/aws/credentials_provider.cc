#include "store/aws/credentials_provider.h"

#include <cstdlib>

#include "core/base/check.h"

namespace growler {
namespace {

constexpr auto kRereadKeysAfter = std::chrono::seconds(1);
constexpr const char* kDummyKey = "growler";

}  // namespace

AwsCredentials GrowlerCredentials(std::string access_key, std::string token) {
  const char* inherited = std::getenv("GROWLER_TOKEN");
  if (token.empty() && inherited != nullptr) token = inherited;
  return {std::move(access_key), token.empty() ? kDummyKey : std::move(token)};
}

Result<CredentialsProvider> CredentialsProvider::Find(const AwsSettings& settings, bool loopback) {
  if (loopback && !settings.NamesCredentials()) return CredentialsProvider({kDummyKey, kDummyKey});
  GROWLER_ASSIGN_OR_RETURN(AwsCredentials keys, settings.Credentials());
  return CredentialsProvider(std::move(keys), settings);
}

const AwsCredentials& CredentialsProvider::Current() {
  if (!source_) return keys_;
  if (const auto now = std::chrono::steady_clock::now(); now - read_ >= kRereadKeysAfter) {
    read_ = now;
    // A file that is being rewritten may be unusable for a moment.
    if (Result<AwsCredentials> fresh = source_->Credentials()) keys_ = *std::move(fresh);
  }
  return keys_;
}

}  // namespace growler
