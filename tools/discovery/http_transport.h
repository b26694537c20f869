#pragma once

#include <memory>
#include <string>

#include "core/discovery/sync/receiver_client.h"

namespace growler::discovery {

// `identity` is as in Configuration. `token` may be empty. Neither goes to a presigned URL.
Result<std::unique_ptr<lake::Transport>> ConnectToReceiver(const std::string& url,
                                                           const Properties& identity,
                                                           const std::string& token);

}  // namespace growler::discovery
