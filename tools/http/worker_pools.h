#pragma once

#include <cstdint>
#include <optional>
#include <variant>

#include "core/engine/planning/access.h"
#include "growler/dynamo.h"

namespace growler::server {

// Each pool has workers of its own, so its work never queues behind another pool's.
enum class WorkerPool : std::uint8_t {
  kWaiting,    // It may wait for a lock, the disk or a fault.
  kFirstPage,  // It may read a megabyte, but most tables are smaller.
  kLongRead,   // It goes on from a full page.
};

inline WorkerPool WorkerPoolOf(const Request& request) {
  constexpr std::int64_t kShortPage = 100;
  const auto of_page = [](bool goes_on, std::optional<std::int64_t> limit) {
    return goes_on && (!limit || *limit > kShortPage) ? WorkerPool::kLongRead
                                                      : WorkerPool::kFirstPage;
  };
  if (const auto* scan = std::get_if<ScanRequest>(&request)) {
    return of_page(scan->exclusive_start_key.has_value(), scan->limit);
  }
  const auto* statement = std::get_if<ExecuteStatementRequest>(&request);
  if (statement == nullptr || engine::AccessOf(request).kind == engine::Access::Kind::kWriteItems) {
    return WorkerPool::kWaiting;
  }
  return of_page(statement->next_token.has_value(), statement->limit);
}

}  // namespace growler::server
