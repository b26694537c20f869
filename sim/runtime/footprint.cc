#include "sim/runtime/footprint.h"

#include <algorithm>

namespace growler::sim {
namespace {

bool Has(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

bool Disturbs(const Footprint& writer, const Footprint& other) {
  if (writer.moves_clock || (writer.ends_operation && other.begins_operation)) return true;
  return std::ranges::any_of(writer.writes, [&other](const std::string& name) {
    return Has(other.reads, name) || Has(other.writes, name) ||
           std::ranges::any_of(other.ranges,
                               [&name](const KeyRange& range) { return range.Contains(name); });
  });
}

template <typename T>
void AddMissing(std::vector<T>& to, const std::vector<T>& from) {
  for (const T& element : from) {
    if (std::ranges::find(to, element) == to.end()) to.push_back(element);
  }
}

}  // namespace

bool Footprint::ConflictsWith(const Footprint& other) const {
  return Disturbs(*this, other) || Disturbs(other, *this);
}

void Footprint::Add(const Footprint& other) {
  AddMissing(reads, other.reads);
  AddMissing(ranges, other.ranges);
  AddMissing(writes, other.writes);
  begins_operation |= other.begins_operation;
  ends_operation |= other.ends_operation;
  moves_clock |= other.moves_clock;
}

}  // namespace growler::sim
