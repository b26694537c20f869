// An input is the body of a trace, and is given a right checksum. Whatever is accepted must run,
// and the trace of that run must replay.

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <zlib.h>

#include "core/model/check.h"
#include "sim/catalog/trace.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace growler::sim;
  const std::string_view body(reinterpret_cast<const char*>(data), size);
  std::ignore = DecodeTrace(body);
  const auto trace =
      DecodeTrace(fmt::format("growler trace 1 {:08x}\n{}", crc32_z(0, data, size), body));
  if (!trace) return 0;
  Runner runner(Store::kMemory, trace->recording.subject);
  const auto run = Retell(runner, trace->recording);
  if (!run) return 0;
  const Trace saved = DecodeTrace(Encode(TraceOf(*run))).value();
  GROWLER_CHECK(!Divergence(saved, Retell(runner, saved.recording).value()));
  GROWLER_CHECK(!ToPage(run->timeline).empty());
  return 0;
}
