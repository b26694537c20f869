#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/catalog/rest/rest.h"
#include "tools/http/http.h"

namespace growler::server {

bool IsReceiverTarget(std::string_view target);
// Its signature stands in for the token.
bool IsPresignedTarget(std::string_view target);

// The receiver of lake tables' metadata, with URLs that only this process can sign.
class ReceiverService {
 public:
  explicit ReceiverService(Env& env);

  // Nothing, unless it is an upload whose URL this process did not sign in the last hour.
  [[nodiscard]] std::optional<HttpResponse> RefusalOf(const HttpRequest& request, Time now) const;

  // The request has passed RefusalOf. `address` is the server's own, for a request that does not
  // say how it got here.
  [[nodiscard]] HttpResponse Answer(const catalog::CatalogContext& context,
                                    const HttpRequest& request, std::string_view address) const;

 private:
  [[nodiscard]] std::string SignatureOf(std::string_view text) const;

  std::string key_;
};

}  // namespace growler::server
