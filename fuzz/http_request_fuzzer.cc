// An input is the bytes of a connection. Its first byte says in what pieces the rest arrives.

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "core/model/check.h"
#include "tools/server/request_parser.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using Progress = growler::server::RequestParser::Progress;
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  growler::server::RequestParser parser;
  for (std::size_t next = 1; next < size; next += data[0] + 1U) {
    parser.Add(bytes.substr(next, data[0] + 1U));
    for (Progress progress = parser.Parse(); progress != Progress::kNeedMore;
         progress = parser.Parse()) {
      if (progress == Progress::kRefused) {
        GROWLER_CHECK(parser.refusal().status / 100 == 4);
        return 0;
      }
      GROWLER_CHECK(parser.request().body.size() + parser.request().Header("X-Amz-Target").size() <
                    size);
    }
  }
  return 0;
}
