// A body of more than one chunk is stored before its request is planned, where nothing shows it.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <set>
#include <string>

#include "core/s3/storage/layout.h"
#include "growler/env.h"

namespace growler::s3 {

// The staged bodies of one database. Thread-safe.
class Staging {
 public:
  // Its id. Unless it is claimed, it is swept away once the last copy of this has gone.
  using Body = std::shared_ptr<const std::string>;

  // The storage and the environment must outlive it.
  Staging(Storage& storage, Env& env, Layout layout)
      : storage_(storage), env_(env), layout_(std::move(layout)) {}

  // The first chunk sets `body`.
  Status Add(Body& body, std::uint64_t number, std::string chunk);
  // Makes the batch keep it. An error if it was staged before a reset or a restore.
  Status Claim(const Body& body, WriteBatch& batch) const;
  // Deletes the bodies that were given up, or that a crash left.
  Status Sweep();

 private:
  // A body may outlive the staging.
  struct Shared {
    std::mutex mutex;
    std::set<std::string, std::less<>> in_use;
    bool may_have_leftovers = true;
  };

  [[nodiscard]] Status CheckInUse(const Body& body) const;

  Storage& storage_;
  Env& env_;
  Layout layout_;
  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
};

}  // namespace growler::s3
