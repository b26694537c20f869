#include "core/lake/table/retention.h"

#include <algorithm>
#include <limits>
#include <unordered_map>

#include "core/base/parse_number.h"
#include "core/base/text.h"
#include "core/catalog/metadata/commit_rules.h"
#include "core/catalog/metadata/names.h"
#include "core/catalog/metadata/table_document.h"

namespace growler::lake {
namespace {

constexpr std::int64_t kUnlimited = std::numeric_limits<std::int64_t>::max();

struct RetentionPolicy {
  std::int64_t min_snapshots = 1;
  std::int64_t max_snapshots = 5000;
  std::int64_t max_snapshot_age = Duration(std::chrono::days(5)).count();
  std::int64_t max_ref_age = kUnlimited;
};

Result<RetentionPolicy> PolicyOfTable(const Properties& properties) {
  constexpr const char* kMaxAge = "history.expire.max-snapshot-age-ms";
  const auto read = [&](const char* key, const char* unit, std::int64_t least,
                        std::int64_t& setting) -> Status {
    const auto found = properties.find(key);
    if (found == properties.end()) return {};
    setting = ParseNumber<std::int64_t>(found->second).value_or(-1);
    if (setting >= least) return {};
    return BadArgument("The table property {} must be a whole number of {} from {}, not {:?}", key,
                       unit, least, found->second);
  };
  RetentionPolicy policy;
  // Growler's default must not cut short an age that somebody asked for.
  if (properties.contains(kMaxAge)) policy.max_snapshots = kUnlimited;
  GROWLER_RETURN_IF_ERROR(read(kMaxAge, "milliseconds", 0, policy.max_snapshot_age));
  GROWLER_RETURN_IF_ERROR(
      read("history.expire.max-ref-age-ms", "milliseconds", 0, policy.max_ref_age));
  GROWLER_RETURN_IF_ERROR(
      read("history.expire.min-snapshots-to-keep", "snapshots", 0, policy.min_snapshots));
  GROWLER_RETURN_IF_ERROR(read("growler.lake.max-snapshots", "snapshots", 1, policy.max_snapshots));
  return policy;
}

RetentionPolicy PolicyOfRef(const Json& ref, RetentionPolicy policy) {
  policy.max_ref_age = AsInteger(MemberOf(ref, "max-ref-age-ms")).value_or(policy.max_ref_age);
  policy.min_snapshots =
      AsInteger(MemberOf(ref, "min-snapshots-to-keep")).value_or(policy.min_snapshots);
  if (const auto age = AsInteger(MemberOf(ref, "max-snapshot-age-ms"))) {
    policy.max_snapshot_age = *age;
    policy.max_snapshots = kUnlimited;
  }
  return policy;
}

class RetainedSet {
 public:
  RetainedSet(const catalog::Entries& snapshots, Time now)
      : snapshots_(snapshots), now_(now.time_since_epoch().count()) {
    states_.reserve(snapshots.size());
    for (const catalog::SharedEntry& entry : snapshots) states_[entry->snapshot_id] = {entry.get()};
  }

  // Gives false if the ref itself has expired.
  bool AddRef(std::int64_t id, bool is_branch, const RetentionPolicy& policy) {
    State* state = Find(id);
    if (state == nullptr) return true;  // A commit refuses such a table, and says why.
    if (IsOlder(*state->entry, policy.max_ref_age)) return false;
    bool retains = true;
    // The count bounds a walk through parents that form a loop.
    for (std::int64_t newer = 0; state != nullptr && newer < std::ssize(snapshots_); ++newer) {
      retains &=
          newer == 0 || newer < policy.min_snapshots || IsRecent(*state->entry, newer, policy);
      state->retained |= retains;
      state->referenced = true;
      state = is_branch ? Find(state->entry->parent_id) : nullptr;
    }
    return true;
  }

  // As in Java, a snapshot on no branch stays while it is recent: it may be staged, or be what a
  // rollback left.
  [[nodiscard]] std::vector<std::int64_t> Others(const RetentionPolicy& policy) const {
    std::vector<std::int64_t> ids;
    std::int64_t newer = std::ssize(snapshots_);
    for (const catalog::SharedEntry& entry : snapshots_) {
      const State& state = states_.at(entry->snapshot_id);
      const bool is_recent = IsRecent(*entry, --newer, policy);
      if (state.referenced ? !state.retained : !is_recent) ids.push_back(entry->snapshot_id);
    }
    return ids;
  }

 private:
  struct State {
    const catalog::Entry* entry = nullptr;
    bool referenced = false;
    bool retained = false;
  };

  State* Find(std::optional<std::int64_t> id) {
    const auto found = id ? states_.find(*id) : states_.end();
    return found == states_.end() ? nullptr : &found->second;
  }

  [[nodiscard]] bool IsOlder(const catalog::Entry& entry, std::int64_t age) const {
    return age != kUnlimited && entry.time < now_ - age;
  }

  [[nodiscard]] bool IsRecent(const catalog::Entry& entry, std::int64_t newer,
                              const RetentionPolicy& policy) const {
    return newer < policy.max_snapshots && !IsOlder(entry, policy.max_snapshot_age);
  }

  const catalog::Entries& snapshots_;
  std::int64_t now_;
  std::unordered_map<std::int64_t, State> states_;
};

}  // namespace

Status CheckRetention(const Properties& properties) {
  GROWLER_RETURN_IF_ERROR(PolicyOfTable(properties));
  return {};
}

Result<Unretained> FindUnretained(const TableMetadata& metadata, std::optional<std::size_t> keep,
                                  Time now) {
  const catalog::TableDocument& table = catalog::TableDocument::Of(metadata);
  GROWLER_ASSIGN_OR_RETURN(RetentionPolicy defaults, PolicyOfTable(metadata.properties()));
  if (keep) defaults.min_snapshots = defaults.max_snapshots = 0;
  Json refs = MemberOf(table.head, "refs");
  if (Json main = table.Ref("main"); !main.is_null()) refs["main"] = std::move(main);

  Unretained unretained;
  RetainedSet retained(table.snapshots, now);
  for (const auto& [name, ref] : refs.items()) {
    GROWLER_RETURN_IF_ERROR(catalog::CheckRef(name, ref));
    RetentionPolicy policy = PolicyOfRef(ref, defaults);
    policy.min_snapshots =
        std::max(policy.min_snapshots, static_cast<std::int64_t>(keep.value_or(0)));
    if (name == "main") policy.max_ref_age = kUnlimited;
    const bool is_branch = ToLowerAscii(AsText(ref.at("type"))) == "branch";
    if (!retained.AddRef(ref.at("snapshot-id").get<std::int64_t>(), is_branch, policy))
      unretained.refs.push_back(name);
  }
  unretained.snapshots = retained.Others(defaults);
  return unretained;
}

}  // namespace growler::lake
