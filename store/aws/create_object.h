#pragma once

#include <functional>
#include <string_view>

#include "core/base/retry.h"
#include "core/codec/http.h"
#include "growler/files.h"

namespace growler {

inline constexpr RetryPolicy kS3Retries{.max_tries = 3, .first_ceiling = Duration(200)};

// Whether S3 may answer the same request otherwise later.
bool IsTransientS3Reply(const HttpResponse& response);
// The code and the message of an error.
std::string CauseInS3Reply(const HttpResponse& response);

// Files::Create on S3. `put` sends one PUT with "If-None-Match: *", and `files` can read the
// object. An error other than kFileExists may leave it made.
Status CreateObject(std::string_view url, std::string_view contents,
                    const std::function<Result<HttpResponse>()>& put, Files& files, Env& env);

}  // namespace growler
