#include "tools/server/maintenance_thread.h"

#include <condition_variable>
#include <mutex>
#include <stop_token>
#include <string>

#include "tools/server/log.h"

namespace growler::server {
namespace {

constexpr std::chrono::seconds kMaintenanceInterval{1};

void PauseUnlessStopped(const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, kMaintenanceInterval, [] { return false; });
}

}  // namespace

std::jthread StartMaintenance(Databases& databases) {
  return std::jthread([&databases](const std::stop_token& stop) {
    std::string last_failure;  // A full disk must not fill the log too.
    bool more = false;
    while (!stop.stop_requested()) {
      if (!std::exchange(more, false)) PauseUnlessStopped(stop);
      for (HostedDatabase* database : databases.InUse()) {
        if (stop.stop_requested()) return;
        const Result<bool> waiting = database->Maintain();
        more |= waiting.value_or(false);
        if (waiting || waiting.error().message == last_failure) continue;
        last_failure = waiting.error().message;
        Log("growler: background work failed: " + last_failure);
      }
    }
  });
}

}  // namespace growler::server
