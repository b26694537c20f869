#include "store/aws/create_object.h"

#include <string>

#include "core/base/check.h"
#include "core/s3/wire/xml.h"

namespace growler {
namespace {

constexpr int kPreconditionFailed = 412;

}  // namespace

// 409 says that another write got in the way, and not that it made the object.
bool IsTransientS3Reply(const HttpResponse& response) {
  const int status = response.status;
  return response.hang_up || status == 408 || status == 409 || status == 429 ||
         (status >= 500 && status != 501);
}

std::string CauseInS3Reply(const HttpResponse& response) {
  if (response.hang_up) return "no reply";
  const Result<s3::XmlElement> error = s3::ParseXml(response.body, "Error");
  if (!error) return fmt::format("status {}", response.status);
  return fmt::format("{}: {}", error->TextOf("Code"), error->TextOf("Message"));
}

Status CreateObject(std::string_view url, std::string_view contents,
                    const std::function<Result<HttpResponse>()>& put, Files& files, Env& env) {
  Backoff backoff(env, kS3Retries);
  for (bool is_resent = false;; is_resent = true) {
    const Result<HttpResponse> response = put();
    if (response && !response->hang_up && response->status / 100 == 2) return {};
    if (response && response->status == kPreconditionFailed) {
      // It may have met its own first attempt.
      const Result<std::string> found = is_resent ? files.Read(url) : "";
      if (!found) return Fail(ErrorCode::kIo, "Cannot create {}: {}", url, found.error().message);
      if (is_resent && *found == contents) return {};
      return Fail(ErrorCode::kFileExists, "File already exists: {}", url);
    }
    if ((response && !IsTransientS3Reply(*response)) || !backoff.Wait()) {
      return Fail(ErrorCode::kIo, "Cannot create {}: {}", url,
                  response ? CauseInS3Reply(*response) : response.error().message);
    }
  }
}

}  // namespace growler
