// Dates and times as ISO 8601 text. A date counts days from 1970, and the others microseconds.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/lake/rows/column_type.h"

namespace growler::lake {

inline constexpr std::int64_t kMicrosInDay = 86'400'000'000;

// A timestamptz must state its offset, and a timestamp must not.
std::optional<std::int64_t> ParseMoment(std::string_view text, TypeKind kind);
// The bare number outside the years 0 to 9999.
std::string FormatMoment(std::int64_t moment, TypeKind kind);

}  // namespace growler::lake
