// An input is the body of a trace, and is given a right checksum. Whatever is accepted must run,
// and the trace of that run must replay.

#include <tuple>

#include <zlib.h>

#include "core/base/check.h"
#include "fuzz/support/target.h"
#include "sim/search/trace.pb.h"
#include "sim/workloads/campaign.h"

void growler::fuzz::Try(std::string_view input) {
  using namespace sim;
  std::ignore = MessageInTraceFile(input);
  const auto checksum = crc32_z(0, reinterpret_cast<const Bytef*>(input.data()), input.size());
  const auto message =
      MessageInTraceFile(fmt::format("growler trace 1 {:08x}\n{}", checksum, input));
  if (!message) return;
  const auto trace = TraceIn(*message);
  const auto subject = SubjectIn(*message);
  if (!trace || !subject) return;

  const auto run = FollowTrace(*trace, *subject);
  if (!run) return;
  GROWLER_CHECK(ReplayWorkload(run->trace).has_value());
  GROWLER_CHECK(!ToPage(run->timeline).empty());
}
