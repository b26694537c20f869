// The first byte of an input picks what the rest is: a configuration, or a file that a receiver is
// sent. Whatever a receiver takes, its reports must be made.

#include <array>

#include "core/catalog/operations.h"
#include "core/discovery/hudi/hudi_timeline.h"
#include "core/discovery/sync/receiver.h"
#include "fuzz/support/scratch_engine.h"
#include "fuzz/support/target.h"
#include "store/memory/memory_files.h"
#include "tools/discovery/configuration.h"
#include "tools/discovery/report.h"

namespace growler::fuzz {

void Try(std::string_view input) {
  constexpr std::array kNames{"hoodie.properties", "20240101000000000.commit",
                              ".commits_.archive.1", "v1.metadata.json"};
  if (input.empty()) return;
  const std::size_t kind = static_cast<unsigned char>(input.front()) % 8;
  input.remove_prefix(1);
  if (kind >= kNames.size()) {
    discovery::Configuration configuration;
    std::ignore = ReadConfiguration(std::string(input), discovery::Part::kWhole, configuration);
    std::ignore = lake::Checkpoint::Parse(input).ToJson();
    if (const auto file = lake::ParseInstantFile(input))
      std::ignore = lake::MillisOfInstant(file->time);
    return;
  }
  ScratchEngine scratch({}, /*seed=*/1);
  MemoryFiles none;
  const CatalogOptions options;
  const catalog::CatalogContext context{*scratch.engine, none, scratch.env, options};
  const lake::Receiver receiver{context};
  const std::string body = fmt::format(R"({{"tables":[{{"tableId":"t","tableFormat":"{}"}}]}})",
                                       kind == 3 ? "ICEBERG" : "HUDI");
  GROWLER_CHECK(receiver.Answer("POST", "initialize-tables", body).status == 200);
  std::ignore = receiver.Take("t", kNames.front(), "");
  const HttpResponse reply = receiver.Take("t", kNames.at(kind), input);
  if (reply.status >= 500) Report("a server error", reply.body);
  const discovery::Report report{lake::StatsOfAll(context, Time()).value()};
  GROWLER_CHECK(Json::accept(ReportAsJson(report)));
  GROWLER_CHECK(ReportAsPage(report).find("<script") == std::string::npos);
}

}  // namespace growler::fuzz
