#include "core/engine/tables/provision.h"

#include <algorithm>
#include <limits>
#include <tuple>

#include "core/base/check.h"

namespace growler::engine {
namespace {

constexpr Throughput kOnDemandWarmth{12'000, 4'000};
constexpr std::int64_t kFreeDecreasesPerDay = 4;
constexpr std::chrono::hours kLaterDecreaseInterval{1};

Failure ThroughputOnDemand() {
  return InvalidParameter(
      "Neither ReadCapacityUnits nor WriteCapacityUnits can be specified when BillingMode is "
      "PAY_PER_REQUEST");
}

}  // namespace

void Constrain(Constraints& constraints, const std::optional<Throughput>& throughput,
               const std::string& field) {
  if (!throughput) return;
  constexpr std::int64_t kMax = std::numeric_limits<std::int64_t>::max();
  constraints.Number(throughput->write_units, field + ".writeCapacityUnits", 1, kMax)
      .Number(throughput->read_units, field + ".readCapacityUnits", 1, kMax);
}

Status Provisioner::Start(const std::optional<Throughput>& throughput,
                          const std::optional<OnDemandLimit>& limit,
                          const std::optional<WarmThroughput>& warm) {
  const bool provisioned = mode_ == BillingMode::kProvisioned;
  if (throughput && !provisioned) {
    if (index_.empty()) return ThroughputOnDemand();
    return InvalidParameter(
        "ProvisionedThroughput should not be specified for index: {} when BillingMode is "
        "PAY_PER_REQUEST",
        index_);
  }
  if (!throughput && provisioned) {
    if (!index_.empty())
      return InvalidParameter("ProvisionedThroughput is not specified for index: {}", index_);
    return InvalidParameter(
        "ReadCapacityUnits and WriteCapacityUnits must both be specified when BillingMode is "
        "PROVISIONED");
  }
  if (throughput) provision_.throughput = {throughput->read_units, throughput->write_units};
  WarmTo(throughput.value_or(kOnDemandWarmth));
  GROWLER_RETURN_IF_ERROR(ChangeLimit(limit, /*may_lift=*/false));
  return RaiseWarm(warm, provisioned ? "the CapacityUnits of ProvisionedThroughput"
                                     : "initial throughput for OnDemand");
}

void Provisioner::FollowMode() {
  if (mode_ == BillingMode::kProvisioned) {
    provision_.limit = {};
    return;
  }
  provision_.throughput.read_units = 0;
  provision_.throughput.write_units = 0;
  WarmTo(kOnDemandWarmth);
}

Status Provisioner::ChangeThroughput(const Throughput& throughput, Time now) {
  if (mode_ == BillingMode::kPayPerRequest) {
    if (index_.empty()) return ThroughputOnDemand();
    return InvalidParameter(
        "Neither ReadCapacityUnits nor WriteCapacityUnits can be specified for index: {} when "
        "BillingMode is PAY_PER_REQUEST",
        index_);
  }
  ThroughputDescription next = ThroughputAt(provision_, now);
  const auto [reads, writes] = throughput;
  GROWLER_CHECK(reads > 0 && writes > 0);
  if (reads == next.read_units && writes == next.write_units) {
    return Invalid(
        "The provisioned throughput for the {0} will not change. The requested value equals the "
        "current value. Current ReadCapacityUnits provisioned for the {1}: {2}. Requested "
        "ReadCapacityUnits: {2}. Current WriteCapacityUnits provisioned for the {1}: {3}. "
        "Requested WriteCapacityUnits: {3}. Refer to the Amazon DynamoDB Developer Guide for "
        "current limits and how to request higher limits.",
        Owner(), index_.empty() ? "table" : "index", reads, writes);
  }
  if (reads < next.read_units || writes < next.write_units) {
    if (next.decreases_today >= kFreeDecreasesPerDay &&
        next.last_decrease > now - kLaterDecreaseInterval) {
      return Fail(
          ErrorCode::kLimitExceeded,
          "Subscriber limit exceeded: Provisioned throughput decreases are limited within a "
          "given UTC day. After the first {} decreases, each subsequent decrease in the same "
          "UTC day can be performed at most once every 3600 seconds. Number of decreases "
          "today: {}",
          kFreeDecreasesPerDay, next.decreases_today);
    }
    ++next.decreases_today;
    next.last_decrease = now;
  }
  if (reads > next.read_units || writes > next.write_units) next.last_increase = now;
  next.read_units = reads;
  next.write_units = writes;
  provision_.throughput = next;
  WarmTo(throughput);
  return {};
}

Status Provisioner::ChangeLimit(const std::optional<OnDemandLimit>& limit, bool may_lift) {
  if (!limit) return {};
  for (auto [name, given, kept] :
       {std::tuple("MaxReadRequestUnits", limit->reads, &provision_.limit.reads),
        std::tuple("MaxWriteRequestUnits", limit->writes, &provision_.limit.writes)}) {
    if (!given) continue;
    if (mode_ == BillingMode::kProvisioned) {
      return InvalidParameter(
          "{} for OnDemandThroughput cannot be specified when the table BillingMode is PROVISIONED",
          name);
    }
    const bool lifts = *given == -1 && may_lift;
    if (*given < 1 && !lifts) {
      return InvalidParameter(
          "Requested {} for OnDemandThroughput for {} is outside of valid range", name, Owner());
    }
    *kept = lifts ? std::nullopt : given;
  }
  return {};
}

Status Provisioner::RaiseWarm(const std::optional<WarmThroughput>& warm, std::string_view too_low) {
  if (!warm) return {};
  for (auto [name, given, kept] :
       {std::tuple("ReadUnitsPerSecond", warm->reads, &provision_.warm.reads),
        std::tuple("WriteUnitsPerSecond", warm->writes, &provision_.warm.writes)}) {
    if (!given) continue;
    if (given < *kept) {
      return InvalidParameter("Requested {} for WarmThroughput for {} is lower than {}", name,
                              Owner(), too_low);
    }
    *kept = given;
  }
  return {};
}

std::string Provisioner::Owner() const {
  return index_.empty() ? "table" : fmt::format("index {}", index_);
}

void Provisioner::WarmTo(const Throughput& floor) {
  provision_.warm.reads = std::max(provision_.warm.reads.value_or(0), floor.read_units);
  provision_.warm.writes = std::max(provision_.warm.writes.value_or(0), floor.write_units);
}

ThroughputDescription ThroughputAt(const Provision& provision, Time now) {
  ThroughputDescription throughput = provision.throughput;
  const Time midnight = std::chrono::floor<std::chrono::days>(now);
  if (throughput.last_decrease < midnight) throughput.decreases_today = 0;
  return throughput;
}

}  // namespace growler::engine
