// An input is read as one of RocksDB's logs. Then its lines become the records of a sound log,
// which must lose only its unfinished record when it is cut, and be refused when a byte changes.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <boost/crc.hpp>

#include "core/base/check.h"
#include "fuzz/support/target.h"
#include "store/rocksdb/rocksdb_logs.h"

namespace growler::fuzz {
namespace {

void AppendLittleEndian(std::uint32_t number, int bytes, std::string& to) {
  for (; bytes > 0; --bytes, number >>= 8U) to += static_cast<char>(number);
}

void AppendRecord(std::string_view payload, std::string& log) {
  const std::string typed = '\x01' + std::string(payload);
  boost::crc_optimal<32, 0x1edc6f41, 0xffffffff, 0xffffffff, true, true> crc;
  crc.process_bytes(typed.data(), typed.size());
  AppendLittleEndian(std::rotr(std::uint32_t{crc.checksum()}, 15) + 0xa282ead8U, 4, log);
  AppendLittleEndian(payload.size(), 2, log);
  log += typed;
}

std::optional<std::size_t> SoundLengthOf(std::string_view log) {
  const LogExtent extent = ExtentOfLog(log);
  return extent.damaged ? std::nullopt : std::optional(extent.whole);
}

}  // namespace

void Try(std::string_view input) {
  if (const auto length = SoundLengthOf(input))
    GROWLER_CHECK(*length <= input.size() && SoundLengthOf(input.substr(0, *length)));

  constexpr std::size_t kFitsInOneBlock = 4000;
  input = input.substr(0, kFitsInOneBlock);
  const std::size_t place = TakeBelow(1U << 16U, input);
  const std::size_t change = 1 + TakeBelow(255, input);
  std::string log;
  std::vector<std::size_t> ends = {0};
  while (!input.empty()) {
    AppendRecord(TakeLine(input), log);
    ends.push_back(log.size());
  }
  const std::size_t cut = place % (log.size() + 1);
  GROWLER_CHECK(SoundLengthOf(log.substr(0, cut)) == *(std::ranges::upper_bound(ends, cut) - 1));

  // The last record, if damaged, can look like one that was being written.
  const std::size_t before_last = ends.size() < 2 ? 0 : ends[ends.size() - 2];
  if (before_last == 0) return;
  char& byte = log[place % before_last];
  byte = static_cast<char>(byte ^ change);
  GROWLER_CHECK(!SoundLengthOf(log));
}

}  // namespace growler::fuzz
