// The rules on the capacity settings of a table or a global index.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/engine/planning/constraints.h"
#include "core/engine/storage/schema.h"

namespace growler::engine {

void Constrain(Constraints& constraints, const std::optional<Throughput>& throughput,
               const std::string& field);

// The settings of one table or index, and what its messages call it.
class Provisioner {
 public:
  // `index` is empty for the table.
  Provisioner(Provision& provision, BillingMode mode, std::string_view index)
      : provision_(provision), mode_(mode), index_(index) {}

  // For a new table or index.
  Status Start(const std::optional<Throughput>& throughput,
               const std::optional<OnDemandLimit>& limit,
               const std::optional<WarmThroughput>& warm);

  // Drops what the billing mode has no use for.
  void FollowMode();
  Status ChangeThroughput(const Throughput& throughput, Time now);
  Status ChangeLimit(const std::optional<OnDemandLimit>& limit, bool may_lift);
  // `too_low` ends the message for a rate below the present one.
  Status RaiseWarm(const std::optional<WarmThroughput>& warm, std::string_view too_low);

 private:
  [[nodiscard]] std::string Owner() const;
  void WarmTo(const Throughput& floor);

  Provision& provision_;
  BillingMode mode_;
  std::string_view index_;
};

inline constexpr std::string_view kWarmCannotFall =
    "current WarmThroughput, decreasing WarmThroughput is not supported";

// With the count of decreases as it stands on the day of `now`.
ThroughputDescription ThroughputAt(const Provision& provision, Time now);

}  // namespace growler::engine
