// Writing a lake command's results to standard output.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <string>
#include <utility>

#include "core/model/text.h"
#include "core/wire/json_writer.h"
#include "tools/transfer/file.h"

namespace growler::cli {

inline Status FailIfUnwritten() {
  return std::ferror(stdout) != 0 ? transfer::Cannot("write", "the output") : Status();
}

inline Status PrintLine(std::string line) {
  line += '\n';
  std::fwrite(line.data(), 1, line.size(), stdout);
  return FailIfUnwritten();
}

inline Status FlushOutput() {
  std::fflush(stdout);
  return FailIfUnwritten();
}

// As "2 events, 1 commit", or as JSON.
inline Status PrintCounts(bool as_json,
                          std::initializer_list<std::pair<std::string, std::int64_t>> counts) {
  wire::JsonWriter json;
  json.BeginObject();
  for (auto [name, count] : counts) {
    std::ranges::replace(name, ' ', '_');
    json.Key(name);
    json.Raw(std::to_string(count));
  }
  json.EndObject();
  const auto show = [](const auto& count) {
    return fmt::format("{}: {}", count.first, count.second);
  };
  GROWLER_RETURN_IF_ERROR(PrintLine(as_json ? json.Finish() : JoinWithCommas(counts, show)));
  return FlushOutput();
}

}  // namespace growler::cli
