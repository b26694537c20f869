// An input is an Avro file. A purge deletes the paths that it gives, so the first half of a file
// must give only the first of those that the whole file does.

#include <algorithm>

#include "core/base/check.h"
#include "core/codec/avro.h"
#include "fuzz/support/target.h"

namespace growler::fuzz {

void Try(std::string_view input) {
  for (const std::int64_t field : {kManifestPathField, kFilePathField}) {
    const auto whole = StringsInAvro(input, field);
    if (!whole) continue;
    if (const auto half = StringsInAvro(input.substr(0, input.size() / 2), field)) {
      GROWLER_CHECK(std::ranges::mismatch(*half, *whole).in1 == half->end());
    }
  }
}

}  // namespace growler::fuzz
