// The names and the settings of a Hudi table's timeline.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "growler/table_metadata.h"

namespace growler::lake {

inline constexpr const char* kHudiProperties = "hoodie.properties";
inline constexpr std::string_view kHudiArchivePrefix = ".commits_.archive.";

// Java's format. Escapes of the form \uXXXX become UTF-8.
Properties ParseJavaProperties(std::string_view text);

// One state of an instant: a file of the active timeline.
struct InstantFile {
  std::string_view time;
  std::string_view action;
  bool completed = false;
};

std::optional<InstantFile> ParseInstantFile(std::string_view name);

// The N of .commits_.archive.N, which a write token may follow.
std::optional<std::int64_t> NumberOfArchiveFile(std::string_view name);

// yyyyMMddHHmmss[SSS] as milliseconds, if it were UTC.
std::optional<std::int64_t> MillisOfInstant(std::string_view time);

}  // namespace growler::lake
