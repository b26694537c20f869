// Google's and Azure's stores, if this build of Arrow has them.
#pragma once

#include <memory>

#include <arrow/filesystem/filesystem.h>
#include <arrow/util/config.h>
#ifdef ARROW_GCS
#include <arrow/filesystem/gcsfs.h>
#endif
#ifdef ARROW_AZURE
#include <arrow/filesystem/azurefs.h>
#endif

#include "store/arrow/module.h"

namespace growler::arrow_module {

using MaybeFileSystem = arrow::Result<std::shared_ptr<arrow::fs::FileSystem>>;

// Leaves both alone if there is no endpoint.
inline void SplitEndpoint(std::string_view endpoint, std::string& scheme, std::string& authority) {
  const std::size_t colon = endpoint.find("://");
  if (colon == std::string_view::npos) return;
  scheme = endpoint.substr(0, colon);
  authority = endpoint.substr(colon + 3);
}

// With an endpoint, neither looks for the machine's own credentials.

inline MaybeFileSystem ConnectToGcs([[maybe_unused]] const GrowlerGcsOptions& given) {
#ifdef ARROW_GCS
  using arrow::fs::GcsOptions;
  constexpr double kRetrySeconds = 10;
  GcsOptions options = GcsOptions::Anonymous();
  if (*given.key != '\0') {
    options = GcsOptions::FromServiceAccountCredentials(given.key);
  } else if (*given.endpoint == '\0') {
    options = GcsOptions::Defaults();
  }
  SplitEndpoint(given.endpoint, options.scheme, options.endpoint_override);
  if (*given.project != '\0') options.project_id = given.project;
  options.retry_limit_seconds = kRetrySeconds;
  return arrow::fs::GcsFileSystem::Make(options);
#else
  return arrow::Status::NotImplemented("this build of Arrow lacks it");
#endif
}

inline MaybeFileSystem ConnectToAzure([[maybe_unused]] const GrowlerAzureOptions& given) {
#ifdef ARROW_AZURE
  arrow::fs::AzureOptions options;
  options.account_name = given.account;
  SplitEndpoint(given.endpoint, options.blob_storage_scheme, options.blob_storage_authority);
  SplitEndpoint(given.endpoint, options.dfs_storage_scheme, options.dfs_storage_authority);
  if (*given.account_key != '\0') {
    ARROW_RETURN_NOT_OK(options.ConfigureAccountKeyCredential(given.account_key));
  } else if (*given.signature != '\0') {
    ARROW_RETURN_NOT_OK(options.ConfigureSASCredential((*given.signature == '?' ? "" : "?") +
                                                       std::string(given.signature)));
  } else if (*given.client_secret != '\0') {
    ARROW_RETURN_NOT_OK(options.ConfigureClientSecretCredential(given.tenant_id, given.client_id,
                                                                given.client_secret));
  } else if (*given.endpoint != '\0') {
    ARROW_RETURN_NOT_OK(options.ConfigureAnonymousCredential());
  }
  return arrow::fs::AzureFileSystem::Make(options);
#else
  return arrow::Status::NotImplemented("this build of Arrow lacks it");
#endif
}

}  // namespace growler::arrow_module
