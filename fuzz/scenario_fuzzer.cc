// An input is read as a command, as a scenario file, and as the body of a race's trace. A scenario
// that is accepted must come back from a trace as it was. No command is run.

#include <zlib.h>

#include "core/base/check.h"
#include "fuzz/support/target.h"
#include "tools/race/process/quick_start.h"
#include "tools/race/report/trace.h"
#include "tools/race/scenario/scenario_file.h"

namespace growler::fuzz {
namespace {

void CheckComesBack(const race::Trace& trace) {
  const std::string saved = Encode(trace);
  GROWLER_CHECK(Encode(race::DecodeTrace(saved).value().value()) == saved);
}

}  // namespace

void Try(std::string_view input) {
  if (const std::string command(input), line = race::WithoutShell(command, "/"); line != command)
    GROWLER_CHECK(line.find("exec ") != std::string::npos && line.size() <= command.size() + 5);
  if (const auto parsed = race::ParseScenario(std::string(input))) {
    if (auto complete = Complete(*parsed)) {
      complete->began = Time(std::chrono::years(57));
      CheckComesBack({*complete});
    }
  }
  const auto checksum = crc32_z(0, reinterpret_cast<const Bytef*>(input.data()), input.size());
  const auto trace = race::DecodeTrace(fmt::format("growler trace 1 {:08x}\n{}", checksum, input));
  if (trace && *trace) CheckComesBack(**trace);
}

}  // namespace growler::fuzz
