// An input is the body of a trace, and is given a right checksum. Whatever is accepted must run,
// and the trace of that run must replay.

#include <tuple>

#include <zlib.h>

#include "core/base/check.h"
#include "fuzz/support/target.h"
#include "sim/workloads/catalog/trace.h"

void growler::fuzz::Try(std::string_view input) {
  using namespace sim;
  std::ignore = DecodeTrace(input);
  const auto checksum = crc32_z(0, reinterpret_cast<const Bytef*>(input.data()), input.size());
  const auto trace = DecodeTrace(fmt::format("growler trace 1 {:08x}\n{}", checksum, input));
  if (!trace) return;
  Runner runner(Store::kMemory, trace->recording.subject);
  const auto run = Replay(runner, trace->recording);
  if (!run) return;
  const Trace saved = DecodeTrace(Encode(TraceOf(*run))).value();
  GROWLER_CHECK(!Divergence(saved, Replay(runner, saved.recording).value()));
  GROWLER_CHECK(!ToPage(run->timeline).empty());
}
