// An input is read as a stored item and as a number. Whatever is accepted must read back.

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "core/model/check.h"
#include "core/model/item_codec.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace growler;
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  if (const Result<Item> item = DecodeItem(bytes)) {
    GROWLER_CHECK(DecodeItem(EncodeItem(*item)).value() == *item);
  }
  if (const Result<Decimal> number = Decimal::Parse(bytes)) {
    GROWLER_CHECK(Decimal::Parse(number->ToString()).value() == *number);
    GROWLER_CHECK(number->Minus(*number).value() == 0);
  }
  return 0;
}
