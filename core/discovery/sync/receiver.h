// The receiver's side of LakeView's protocol, without the sockets or the signatures.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "core/catalog/rest/rest.h"
#include "core/lake/rows/row_format.h"

namespace growler::lake {

// Safe to call from several threads.
struct Receiver {
  const catalog::CatalogContext& context;
  // Is asked only for a file that needs it.
  std::function<Result<RowFormat*>()> parquet;
  // Where to PUT that file.
  std::function<std::string(const std::string& id, const std::string& name)> url_for;

  // `path` follows kReceiverPrefix.
  [[nodiscard]] HttpResponse Answer(std::string_view method, std::string_view path,
                                    std::string_view body) const;
  // Keeps what the figures need of a file. Taking one twice changes nothing.
  [[nodiscard]] HttpResponse Take(const std::string& id, const std::string& name,
                                  std::string_view bytes) const;
};

}  // namespace growler::lake
