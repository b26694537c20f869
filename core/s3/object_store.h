#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <mutex>
#include <shared_mutex>
#include <string_view>

#include "core/s3/planning/plan.h"

namespace growler::s3 {

// What answers S3's requests: the store, or the fault model in front of it.
class Service {
 public:
  virtual ~Service() = default;

  // `invocation` is what an SDK's attempts at one call have in common, if it says.
  virtual HttpResponse Answer(Request request, Payload payload, std::string_view invocation) = 0;
};

// The buckets and objects of one database. Safe to call from several threads. Each request is
// planned under its locks, and then committed in one batch.
class ObjectStore final : public Service {
 public:
  // The storage and the environment must outlive it.
  ObjectStore(Storage& storage, Env& env, std::uint32_t database_id)
      : storage_(storage), env_(env), layout_(database_id), staging_(storage, env, layout_) {}

  // A response may hold a snapshot of the storage, from which it reads its body.
  Result<HttpResponse> Call(const Request& request, const Payload& payload);
  HttpResponse Answer(Request request, Payload payload, std::string_view invocation) override;
  // For an upload whose body has yet to come: an error that it will get whatever that is.
  [[nodiscard]] Status Precheck(const Request& request) const;

  // The two halves of Call, for a caller that is the only writer. `storage` is the store's, or a
  // view of it.
  Result<Plan> PlanOn(const StorageReader& storage, const Request& request, const Payload& payload,
                      const PlanOptions& options);
  Result<HttpResponse> Commit(Plan plan) { return Commit(std::move(plan), nullptr); }

  [[nodiscard]] const Layout& layout() const { return layout_; }
  Staging& staging() { return staging_; }

 private:
  Result<HttpResponse> Commit(Plan plan, std::unique_ptr<StorageReader> snapshot);
  [[nodiscard]] PlanOptions OptionsFor(const Request& request) const;

  Storage& storage_;
  Env& env_;
  Layout layout_;
  Staging staging_;
  // A write of one key shares the first, and holds one of the others. Any other write owns it.
  std::shared_mutex buckets_mutex_;
  std::mutex turnstile_;  // Or those that share would starve one that is to own.
  std::array<std::mutex, 64> key_mutexes_;
};

}  // namespace growler::s3
