#include "core/catalog/metadata/snapshot_updates.h"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/catalog/metadata/commit_rules.h"
#include "core/catalog/metadata/names.h"
#include "core/codec/base64.h"

namespace growler::catalog {
namespace {

constexpr auto kOperations =
    std::to_array<std::string_view>({"append", "replace", "overwrite", "delete"});

Applied SetStatistics(const Json& update, std::string_view key, KeyedList& list) {
  const Json& file = MemberOf(update, std::string(key).c_str());
  GROWLER_RETURN_IF_ERROR(CheckStatisticsFile(key, file));
  list.Put(file);
  return true;
}

Applied RemoveFrom(KeyedList& list, const Json& update, const char* key, JsonKind kind) {
  GROWLER_RETURN_IF_ERROR(CheckMember(update, AsText(update.at("action")), key, kind));
  return list.Remove(update.at(key));
}

}  // namespace

void KeyedList::Put(const Json& entry) {
  const std::size_t end = MemberOf(head_, name_).size();
  head_[name_][places().try_emplace(entry.at(key_), end).first->second] = entry;
}

bool KeyedList::Remove(const Json& key) {
  const auto place = places().extract(key);
  if (place) head_[name_][place.mapped()] = nullptr;
  return !place.empty();
}

void KeyedList::Finish() {
  if (places_ && head_.contains(name_)) std::erase(head_[name_].get_ref<Json::array_t&>(), Json());
}

std::map<Json, std::size_t>& KeyedList::places() {
  if (!places_) {
    places_.emplace();
    std::size_t place = 0;
    for (const Json& entry : MemberOf(head_, name_)) (*places_)[MemberOf(entry, key_)] = place++;
  }
  return *places_;
}

Applied SnapshotUpdates::Apply(std::string_view action, const Json& update) {
  if (action == "add-snapshot") return Add(update);
  if (action == "remove-snapshots") return Remove(update);
  if (action == "set-snapshot-ref") return SetRef(update);
  if (action == "remove-snapshot-ref") return RemoveRef(update);
  if (action == "set-statistics") return SetStatistics(update, "statistics", statistics_);
  if (action == "set-partition-statistics") {
    return SetStatistics(update, "partition-statistics", partition_statistics_);
  }
  if (action == "remove-statistics") {
    return RemoveFrom(statistics_, update, "snapshot-id", JsonKind::kInteger);
  }
  if (action == "remove-partition-statistics") {
    return RemoveFrom(partition_statistics_, update, "snapshot-id", JsonKind::kInteger);
  }
  if (action == "add-encryption-key") return AddKey(update);
  if (action == "remove-encryption-key")
    return RemoveFrom(keys_, update, "key-id", JsonKind::kString);
  return std::nullopt;
}

Status SnapshotUpdates::Finish() {
  for (KeyedList* list : {&statistics_, &partition_statistics_, &keys_}) list->Finish();
  std::vector<std::int64_t>& ids = document_.snapshot_ids;
  const std::ptrdiff_t old_count = std::ssize(ids);
  for (const auto& [id, time] : times_of_added_) ids.push_back(id);
  std::inplace_merge(ids.begin(), ids.begin() + old_count, ids.end());

  if (!removed_.empty()) {
    // No requirement protects a ref that was made while snapshots were being expired.
    for (const auto& [name, ref] : head_["refs"].items()) {
      const std::optional<std::int64_t> id = AsInteger(MemberOf(ref, "snapshot-id"));
      if (!id || !removed_.contains(*id)) continue;
      return Fail(ErrorCode::kCommitFailed, "Cannot remove snapshot {}: the ref {} is at it", *id,
                  name);
    }
    std::erase_if(ids, [&](std::int64_t id) { return removed_.contains(id); });
    std::erase_if(document_.snapshots,
                  [&](const SharedEntry& entry) { return removed_.contains(entry->snapshot_id); });
  }
  TidyLog();
  const Json& main = MemberOf(MemberOf(head_["refs"], "main"), "snapshot-id");
  const bool needs_number = main.is_null() && document_.format_version() < 3;
  head_["current-snapshot-id"] = needs_number ? Json(kNoSnapshotId) : main;
  return {};
}

Applied SnapshotUpdates::Add(const Json& update) {
  const Json& snapshot = MemberOf(update, "snapshot");
  GROWLER_ASSIGN_OR_RETURN(SharedEntry entry, SnapshotEntry(snapshot));
  const std::int64_t id = entry->snapshot_id;
  if (id == kNoSnapshotId) return BadArgument("The snapshot id -1 stands for no snapshot");
  if (Has(id) || removed_.contains(id))
    return BadArgument("Snapshot already exists for id: {}", id);
  const Json& operation = MemberOf(MemberOf(snapshot, "summary"), "operation");
  if (!operation.is_null() && std::ranges::count(kOperations, AsText(operation)) == 0) {
    return BadArgument("A snapshot's operation must be one of {}, not {}",
                       fmt::join(kOperations, ", "), operation.dump());
  }
  GROWLER_RETURN_IF_ERROR(TakeSequenceNumber(snapshot, entry->sequence_number));
  if (document_.format_version() >= 3) GROWLER_RETURN_IF_ERROR(TakeRowIds(snapshot));
  times_of_added_[id] = entry->time;
  document_.snapshots.push_back(std::move(entry));
  return true;
}

Status SnapshotUpdates::TakeSequenceNumber(const Json& snapshot, std::int64_t number) {
  if (document_.format_version() == 1) {
    if (number == 0) return {};
    return BadArgument("A snapshot of format version 1 cannot have sequence number {}", number);
  }
  GROWLER_RETURN_IF_ERROR(CheckMember(snapshot, "A snapshot", "manifest-list", JsonKind::kString));
  const auto last = head_["last-sequence-number"].get<std::int64_t>();
  if (number <= last && snapshot.contains("parent-snapshot-id")) {
    return Fail(ErrorCode::kCommitFailed,
                "Cannot add snapshot with sequence number {} older than last sequence number {}",
                number, last);
  }
  head_["last-sequence-number"] = std::max(last, number);
  return {};
}

Status SnapshotUpdates::TakeRowIds(const Json& snapshot) {
  constexpr std::string_view kOwner = "A snapshot of format version 3";
  GROWLER_ASSIGN_OR_RETURN(const auto first, IntegerAt(snapshot, kOwner, "first-row-id"));
  GROWLER_ASSIGN_OR_RETURN(const auto rows, IntegerAt(snapshot, kOwner, "added-rows"));
  if (rows > std::numeric_limits<std::int64_t>::max() - first) {
    return BadArgument("{} cannot add {} rows from row id {}", kOwner, rows, first);
  }
  if (const auto next = head_["next-row-id"].get<std::int64_t>(); first < next) {
    return Fail(ErrorCode::kCommitFailed,
                "Cannot add a snapshot, first-row-id is behind table next-row-id: {} < {}", first,
                next);
  }
  head_["next-row-id"] = first + rows;
  return {};
}

Applied SnapshotUpdates::Remove(const Json& update) {
  GROWLER_ASSIGN_OR_RETURN(const Ids ids, IntegersAt(update, "remove-snapshots", "snapshot-ids"));
  bool changed = false;
  for (const std::int64_t id : ids) {
    if (!Has(id)) continue;
    removed_.insert(id);
    statistics_.Remove(id);
    partition_statistics_.Remove(id);
    changed = true;
  }
  return changed;
}

Applied SnapshotUpdates::SetRef(const Json& update) {
  GROWLER_ASSIGN_OR_RETURN(const std::string name, TextAt(update, "set-snapshot-ref", "ref-name"));
  GROWLER_RETURN_IF_ERROR(CheckRef(name, update));
  const auto id = update.at("snapshot-id").get<std::int64_t>();
  if (!Has(id)) return BadArgument("Cannot set {} to unknown snapshot: {}", name, id);
  Json ref = update;
  ref.erase("action");
  ref.erase("ref-name");
  ref["type"] = ToLowerAscii(AsText(ref["type"]));
  if (std::exchange(head_["refs"][name], ref) == ref) return false;
  if (name == "main") {
    const auto added = times_of_added_.find(id);
    std::int64_t time = added == times_of_added_.end() ? now_ : added->second;
    // The log may not run backwards, so one writer's fast clock would otherwise shut out the rest.
    Entries& log = document_.snapshot_log;
    if (!log.empty()) time = std::max(time, log.back()->time);
    log.push_back(SnapshotLogEntry(id, time));
  }
  return true;
}

Applied SnapshotUpdates::RemoveRef(const Json& update) {
  GROWLER_ASSIGN_OR_RETURN(const auto name, TextAt(update, "remove-snapshot-ref", "ref-name"));
  return head_["refs"].erase(name) > 0;
}

Applied SnapshotUpdates::AddKey(const Json& update) {
  constexpr std::string_view kOwner = "An encryption-key";
  const Json& key = MemberOf(update, "encryption-key");
  GROWLER_RETURN_IF_ERROR(TextAt(key, kOwner, "key-id"));
  GROWLER_RETURN_IF_ERROR(TextAt(key, kOwner, "encrypted-by-id", Presence::kOptional));
  GROWLER_RETURN_IF_ERROR(PropertiesAt(key, kOwner, "properties", Presence::kOptional));
  GROWLER_ASSIGN_OR_RETURN(const std::string bytes, TextAt(key, kOwner, "encrypted-key-metadata"));
  if (!DecodeBase64(bytes)) return BadArgument("encrypted-key-metadata must be base64");
  if (keys_.Contains(key.at("key-id"))) return false;
  keys_.Put(key);
  return true;
}

bool SnapshotUpdates::Has(std::int64_t id) const {
  return !removed_.contains(id) && (times_of_added_.contains(id) || document_.HasSnapshot(id));
}

// The log tells what was current at a given time. So it shows no snapshot that this commit both
// added and superseded, and nothing before a gap.
void SnapshotUpdates::TidyLog() {
  Entries& log = document_.snapshot_log;
  if (!removed_.empty()) {
    const auto gone = std::find_if(log.rbegin(), log.rend(), [&](const SharedEntry& entry) {
      return !document_.HasSnapshot(entry->snapshot_id);
    });
    log.erase(log.begin(), gone.base());
  }
  const auto current = AsInteger(MemberOf(MemberOf(head_["refs"], "main"), "snapshot-id"));
  if (times_of_added_.size() == (current && times_of_added_.contains(*current) ? 1U : 0U)) return;
  std::erase_if(log, [&](const SharedEntry& entry) {
    return entry->snapshot_id != current && times_of_added_.contains(entry->snapshot_id);
  });
}

}  // namespace growler::catalog
