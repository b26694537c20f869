// Dates and times as text, in UTC.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "growler/env.h"

namespace growler {

// `format` is strftime's. With a Time, the seconds have three decimals.
std::string FormatTime(const char* format, std::chrono::sys_seconds time);
std::string FormatTime(const char* format, Time time);
// Takes only what FormatTime would give.
std::optional<std::chrono::sys_seconds> ParseTime(const char* format, std::string_view text);

// As in "Thu, 01 Jan 2026 00:00:00 GMT".
std::string FormatHttpDate(std::chrono::sys_seconds time);
// Also the two older forms of RFC 9110, and a day of one digit, as Java writes it.
std::optional<std::chrono::sys_seconds> ParseHttpDate(std::string_view text);

// The cells of tables, in ISO 8601. A date counts days from 1970, and the others microseconds.
enum class MomentKind : std::uint8_t { kDate, kTime, kTimestamp, kTimestampTz };

inline constexpr std::int64_t kMicrosInDay = 86'400'000'000;

// A timestamptz must state its offset, and a timestamp must not.
std::optional<std::int64_t> ParseMoment(std::string_view text, MomentKind kind);
// The bare number outside the years 0 to 9999.
std::string FormatMoment(std::int64_t moment, MomentKind kind);

}  // namespace growler
