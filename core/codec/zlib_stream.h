#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "growler/result.h"

struct z_stream_s;

namespace growler {

// Compresses or decompresses a stream of any length, a piece at a time.
class ZlibStream {
 public:
  enum class Mode : std::uint8_t { kGzip, kGunzip, kInflate };  // The last has no framing.

  explicit ZlibStream(Mode mode);

  // Takes from the front of `input`, and gives a piece of bounded size, which may be empty. To end
  // what it compresses, call it with `is_last` until it has ended. Damage gives kInvalidArgument.
  Result<std::string> Step(std::string_view& input, bool is_last = false);
  // A further step begins another stream, as joined gzip files need.
  [[nodiscard]] bool ended() const { return ended_; }

 private:
  std::unique_ptr<z_stream_s, void (*)(z_stream_s*)> stream_;
  bool compresses_;
  bool ended_ = false;
};

}  // namespace growler
