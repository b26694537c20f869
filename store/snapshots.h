#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/model/storage.h"

namespace growler {

// The storage of one database, and named copies of all that it holds. Each change happens whole or
// not at all. Nothing else may use the database during one.
class Snapshots {
 public:
  // With a storage of its own, whose copies share their memory and cost O(1).
  static std::unique_ptr<Snapshots> InMemory();
  // The copies are records in `storage`, which must outlive this and may hold other databases.
  static std::unique_ptr<Snapshots> StoredIn(Storage& storage, std::uint32_t database_id);

  virtual ~Snapshots() = default;

  virtual Storage& storage() = 0;

  // In byte order.
  [[nodiscard]] virtual Result<std::vector<std::string>> Names() const = 0;
  // Replaces any copy of that name, which must not contain a zero byte.
  virtual Status Save(const std::string& name) = 0;
  // These give kResourceNotFound if no copy has the name. A restore begins a new epoch of stream
  // sequence numbers, as Clear does.
  virtual Status Restore(const std::string& name) = 0;
  virtual Status Delete(const std::string& name) = 0;
  // Empties the database, and keeps the copies.
  virtual Status Clear() = 0;
};

}  // namespace growler
