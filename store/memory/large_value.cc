#include "store/memory/large_value.h"

#include <atomic>

namespace growler {
namespace {

constexpr std::size_t kMaxResidentBytes = 256 * kMiB;

struct LargeValues {
  std::atomic<std::size_t> resident_bytes = 0;
  SpillFile file;

  // Never destroyed, since a static storage may outlive it.
  static LargeValues& OfProcess() {
    static auto* const kAll = new LargeValues;
    return *kAll;
  }
};

}  // namespace

LargeValue::LargeValue(std::string_view bytes) {
  LargeValues& all = LargeValues::OfProcess();
  if (all.resident_bytes >= kMaxResidentBytes) {
    contents_ = all.file.Write(bytes);
    return;
  }
  contents_ = std::string(bytes);
  all.resident_bytes += bytes.size();
}

LargeValue::~LargeValue() {
  LargeValues& all = LargeValues::OfProcess();
  if (const auto* bytes = std::get_if<std::string>(&contents_)) all.resident_bytes -= bytes->size();
  if (const auto* extent = std::get_if<SpillFile::Extent>(&contents_)) all.file.Free(*extent);
}

std::string_view LargeValue::Read(std::string& buffer) const {
  if (const auto* bytes = std::get_if<std::string>(&contents_)) return *bytes;
  return buffer = LargeValues::OfProcess().file.Read(std::get<SpillFile::Extent>(contents_));
}

}  // namespace growler
