#include "tools/race/run/stable_keys.h"

#include <algorithm>

#include "core/engine/storage/key_layout.h"
#include "core/s3/storage/layout.h"
#include "sim/runtime/fault_injector.h"

namespace growler::race {
namespace {

std::set<std::string> NamesIn(const sim::Footprint& footprint) {
  std::set<std::string> names(footprint.reads.begin(), footprint.reads.end());
  names.insert(footprint.writes.begin(), footprint.writes.end());
  return names;
}

// The start that it shares with all keys of its table, index or bucket.
std::string KeyspaceOf(const std::string& key) {
  if (s3::Layout::KindOf(key)) return std::string(s3::Layout::BucketPrefixOf(key));
  return key.substr(0, engine::PrefixOf(0, engine::RecordKind::kItem, 0).size());
}

}  // namespace

std::string_view NameInKey(std::string_view key) {
  if (s3::Layout::KindOf(key) == s3::RecordKind::kObject)
    return key.substr(key.find_last_of('/') + 1);
  const std::size_t start =
      engine::PrefixOf(0, engine::RecordKind::kItem, 0).size() + sizeof(std::uint64_t);  // A hash.
  const bool is_item =
      key.size() > start && key.starts_with(engine::PrefixOf(0, engine::RecordKind::kItem));
  return is_item ? key.substr(start) : "";
}

StableKeys::StableKeys(const sim::Footprint& one, const sim::Footprint& other) {
  std::ranges::set_intersection(NamesIn(one), NamesIn(other), std::inserter(keys_, keys_.end()));
  for (const KeyRange& range : one.ranges) {
    if (std::ranges::count(other.ranges, range) > 0) ranges_.emplace(range.begin, range.end);
  }
}

sim::Footprint StableKeys::Blurred(sim::Footprint footprint) const {
  for (std::vector<std::string>* names : {&footprint.reads, &footprint.writes}) {
    for (std::string& name : *names) name = BlurredName(name);
  }
  for (KeyRange& range : footprint.ranges) {
    footprint.reads.push_back(KeyspaceOf(range.begin));  // Any new key may lie in it.
    if (!ranges_.contains({range.begin, range.end}))
      range = KeyRange::WithPrefix(KeyspaceOf(range.begin));
  }
  return footprint;
}

std::string StableKeys::BlurredName(const std::string& name) const {
  if (const std::string log = sim::Unstored("log"); name.starts_with(log)) {
    const std::string partition = name.substr(log.size());
    const auto key = keys_.lower_bound(partition);
    return key != keys_.end() && key->starts_with(partition) ? name : log + KeyspaceOf(partition);
  }
  if (name.starts_with(sim::Unstored("token"))) return sim::Unstored("token");
  return name.starts_with(sim::Unstored("")) || keys_.contains(name) ? name : KeyspaceOf(name);
}

}  // namespace growler::race
