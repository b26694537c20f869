#pragma once

#include <string_view>

#include "tools/http/http.h"
#include "tools/server/databases.h"

namespace growler::server {

inline constexpr std::string_view kAdminPrefix = "/_growler";

// Answers a request under kAdminPrefix, on its caller's database. It may wait for other requests
// and for the disk.
HttpResponse AnswerAdmin(const HttpRequest& request, Databases& databases);

}  // namespace growler::server
