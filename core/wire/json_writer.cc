#include "core/wire/json_writer.h"

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include <boost/json/serialize.hpp>

namespace growler::wire {
namespace {

// The compiler's portable vectors: an operator works on all sixteen bytes at once.
using ByteBlock [[gnu::vector_size(16)]] = unsigned char;

constexpr auto IsSpecial(auto bytes) { return (bytes < ' ') | (bytes == '"') | (bytes == '\\'); }

constexpr auto kSpecialBytes = [] {
  std::array<bool, 256> special{};
  for (unsigned byte = 0; byte < special.size(); ++byte) special[byte] = IsSpecial(byte) != 0;
  return special;
}();

bool NeedsEscapes(std::string_view text) {
  if (text.size() < sizeof(ByteBlock)) {
    bool found = false;
    for (const unsigned char byte : text) found |= kSpecialBytes[byte];
    return found;
  }
  const auto specials_at = [&](std::size_t position) {
    ByteBlock block;
    std::memcpy(&block, &text[position], sizeof block);
    return IsSpecial(block);
  };
  const std::size_t last = text.size() - sizeof(ByteBlock);
  auto found = specials_at(last);
  for (std::size_t i = 0; i < last; i += sizeof(ByteBlock)) found |= specials_at(i);
  const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(found);
  return (halves[0] | halves[1]) != 0;
}

}  // namespace

[[gnu::flatten]] void JsonWriter::String(std::string_view text) {
  if (!NeedsEscapes(text)) return PlainString(text);
  Raw(boost::json::serialize(boost::json::string_view(text.data(), text.size())));
}

}  // namespace growler::wire
