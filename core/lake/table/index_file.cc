#include "core/lake/table/index_file.h"

#include <algorithm>
#include <utility>

#include "core/base/check.h"
#include "core/lake/rows/rows.h"
#include "core/model/ordered_bytes.h"

namespace growler::lake {
namespace {

constexpr std::string_view kIndexMark = "GIX1";
constexpr std::size_t kWord = sizeof(std::uint32_t);
constexpr std::size_t kHeadWords = 3;
constexpr std::size_t kChecksumBytes = sizeof(std::uint64_t);

void AppendWord(std::string& out, std::size_t number) {
  out += BytesOf(static_cast<std::uint32_t>(number));
}

}  // namespace

std::string IndexFile::Encode(std::span<const Entry> entries) {
  std::size_t width = entries.empty() ? 0 : entries.front().key.size();
  for (const Entry& entry : entries) width = entry.key.size() == width ? width : 0;
  std::string out(kIndexMark);
  AppendWord(out, entries.size());
  AppendWord(out, width);
  for (const Entry& entry : entries) AppendWord(out, entry.number);
  if (std::size_t end = 0; width == 0) {
    for (const Entry& entry : entries) AppendWord(out, end += entry.key.size());
  }
  for (const Entry& entry : entries) out += entry.key;
  out += BytesOf(HashBytes(out));
  return out;
}

Result<IndexFile> IndexFile::Parse(std::string bytes) {
  const auto damaged = [] { return Fail(ErrorCode::kCorruption, "It is not a whole index"); };
  if (bytes.size() < (kHeadWords * kWord) + kChecksumBytes || !bytes.starts_with(kIndexMark))
    return damaged();
  const auto checksum = NumberIn<std::uint64_t>(bytes.substr(bytes.size() - kChecksumBytes));
  bytes.resize(bytes.size() - kChecksumBytes);
  if (checksum != HashBytes(bytes)) return damaged();
  IndexFile index(std::move(bytes));
  if (index.keys_at_ > index.bytes()) return damaged();
  std::size_t end = 0;
  for (std::uint32_t entry = 0; entry < index.count_; ++entry) {
    if (index.EndOfKey(entry) < std::exchange(end, index.EndOfKey(entry))) return damaged();
  }
  if (end != index.bytes() - index.keys_at_) return damaged();
  return index;
}

IndexFile::IndexFile(std::string bytes)
    : bytes_(std::move(bytes)),
      count_(Word(1)),
      width_(Word(2)),
      keys_at_((kHeadWords + (std::size_t{count_} * (width_ == 0 ? 2 : 1))) * kWord) {}

std::string_view IndexFile::key(std::uint32_t entry) const {
  GROWLER_CHECK(entry < count_);
  const std::size_t begin = entry == 0 ? 0 : EndOfKey(entry - 1);
  return {bytes_.data() + keys_at_ + begin, EndOfKey(entry) - begin};
}

std::uint32_t IndexFile::number(std::uint32_t entry) const {
  GROWLER_CHECK(entry < count_);
  return Word(kHeadWords + entry);
}

std::uint32_t IndexFile::LowerBound(std::string_view wanted) const {
  std::uint32_t low = 0;
  for (std::uint32_t high = count_; low < high;) {
    const std::uint32_t middle = low + ((high - low) / 2);
    key(middle) < wanted ? low = middle + 1 : high = middle;
  }
  return low;
}

std::uint32_t IndexFile::Word(std::size_t index) const {
  return NumberIn<std::uint32_t>({bytes_.data() + (index * kWord), kWord});
}

std::size_t IndexFile::EndOfKey(std::uint32_t entry) const {
  return width_ == 0 ? Word(kHeadWords + count_ + entry) : (std::size_t{entry} + 1) * width_;
}

std::uint32_t FingerprintOf(std::string_view row) {
  return static_cast<std::uint32_t>(HashBytes(row));
}

}  // namespace growler::lake
