#pragma once

#include <string>

#include "core/catalog/metadata/names.h"
#include "core/codec/url.h"
#include "core/discovery/sync/receiver.h"
#include "core/discovery/sync/receiver_client.h"
#include "store/arrow/parquet_format.h"

namespace growler::discovery {

// To a receiver in this process.
class LocalTransport final : public lake::Transport {
 public:
  explicit LocalTransport(const catalog::CatalogContext& context)
      : receiver_{context, LoadParquet, [](const std::string& id, const std::string& name) {
                    return PercentEncode(id) + '/' + PercentEncode(name);
                  }} {}

  Result<HttpResponse> Call(const std::string& path, std::string_view body) override {
    return receiver_.Answer(body.empty() ? "GET" : "POST", path, body);
  }

  Result<HttpResponse> Put(const std::string& url, std::string_view bytes) override {
    GROWLER_ASSIGN_OR_RETURN(const auto target, Target::Parse(url));
    return receiver_.Take(target.segments.front(), target.segments.back(), bytes);
  }

 private:
  lake::Receiver receiver_;
};

}  // namespace growler::discovery
