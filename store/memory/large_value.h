#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <variant>

#include "core/base/units.h"
#include "store/os/spill_file.h"

namespace growler {

// A value such as a chunk of an object in S3. Once a process holds 256 MB of them in memory,
// further ones go to a temporary file. It throws what SpillFile does.
class LargeValue {
 public:
  // Larger than any item.
  static constexpr std::size_t kMinBytes = 512 * kKiB;

  explicit LargeValue(std::string_view bytes);
  LargeValue(const LargeValue&) = delete;
  LargeValue& operator=(const LargeValue&) = delete;
  ~LargeValue();

  // It may use `buffer`.
  std::string_view Read(std::string& buffer) const;

 private:
  std::variant<std::string, SpillFile::Extent> contents_;
};

}  // namespace growler
