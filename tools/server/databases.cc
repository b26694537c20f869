#include "tools/server/databases.h"

#include <utility>

#include "core/base/check.h"
#include "growler/remote.h"
#include "store/host_records.h"
#include "store/rocksdb/rocksdb_storage.h"

namespace growler::server {
namespace {

constexpr std::size_t kMaxAccessKeyBytes = 1024;

}  // namespace

Result<std::unique_ptr<Databases>> Databases::Open(Options options, Env& env) {
  std::unique_ptr<Databases> databases(new Databases(std::move(options), env));
  if (const Options& kept = databases->options_; !kept.directory.empty()) {
    GROWLER_ASSIGN_OR_RETURN(databases->disk_, kept.read_only
                                                   ? OpenRocksDbStorageToRead(kept.directory)
                                                   : OpenRocksDbStorage(kept.directory, kept.sync));
  }
  databases->common_ = databases->NewDatabase(0);
  GROWLER_RETURN_IF_ERROR(databases->common_->Start());
  return databases;
}

HostedDatabase* Databases::Find(std::string_view access_key) const {
  // Growler's own commands must sign with some key, and should see what a REST client does.
  if (!options_.isolate || access_key.empty() || access_key == ConnectOptions().access_key)
    return common_.get();
  const std::shared_lock lock(map_mutex_);
  const auto found = by_access_key_.find(access_key);
  return found == by_access_key_.end() ? nullptr : found->second.get();
}

Result<HostedDatabase*> Databases::FindOrAdd(std::string_view access_key) {
  if (HostedDatabase* known = Find(access_key)) return known;
  if (access_key.size() > kMaxAccessKeyBytes) {
    return Invalid("An access key may have at most {} bytes", kMaxAccessKeyBytes);
  }
  const std::lock_guard adding(adding_);
  if (HostedDatabase* just_added = Find(access_key)) return just_added;
  if (by_access_key_.size() >= options_.max_keys) {
    return Invalid("The server has its limit of {} access keys (--max-keys). Reset and reuse one",
                   options_.max_keys);
  }
  GROWLER_ASSIGN_OR_RETURN(const std::uint32_t id, IdOf(access_key));
  const std::lock_guard lock(map_mutex_);
  return by_access_key_.emplace(access_key, NewDatabase(id)).first->second.get();
}

std::vector<HostedDatabase*> Databases::InUse() const {
  std::vector<HostedDatabase*> all{common_.get()};
  const std::shared_lock lock(map_mutex_);
  for (const auto& [access_key, database] : by_access_key_) all.push_back(database.get());
  return all;
}

// The record of the empty key holds the last id that was handed out.
Result<std::uint32_t> Databases::IdOf(std::string_view access_key) {
  if (!disk_) return 0;
  const std::string counter = HostPrefix(0, HostRecord::kAccessKey);
  const std::string record = counter + std::string(access_key);
  GROWLER_ASSIGN_OR_RETURN(const auto known, LoadNumber<std::uint32_t>(*disk_, record));
  if (known != 0) return known;
  if (options_.read_only)
    return Fail(ErrorCode::kResourceNotFound, "The access key {} has no database", access_key);
  GROWLER_ASSIGN_OR_RETURN(const auto last, LoadNumber<std::uint32_t>(*disk_, counter));
  GROWLER_RETURN_IF_ERROR(StoreNumber(*disk_, counter, last + 1));
  GROWLER_RETURN_IF_ERROR(StoreNumber(*disk_, record, last + 1));
  return last + 1;
}

std::unique_ptr<HostedDatabase> Databases::NewDatabase(std::uint32_t id) {
  return std::make_unique<HostedDatabase>(
      disk_ ? Snapshots::StoredIn(*disk_, id) : Snapshots::InMemory(), id, env_,
      options_.behaviour);
}

}  // namespace growler::server
