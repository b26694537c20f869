#include "core/model/storage.h"

#include "core/base/check.h"

namespace growler {

KeyRange KeyRange::WithPrefix(std::string_view prefix) {
  const std::size_t last = prefix.find_last_not_of('\xff');
  GROWLER_CHECK(last != std::string_view::npos);
  std::string end(prefix.substr(0, last + 1));
  end.back() = static_cast<char>(static_cast<unsigned char>(end.back()) + 1);
  return {std::string(prefix), std::move(end)};
}

}  // namespace growler
