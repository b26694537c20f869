#include "core/codec/calendar.h"

#include <array>
#include <chrono>
#include <ctime>
#include <locale>

#include <date/date.h>
#include <fmt/core.h>

namespace growler {
namespace {

constexpr std::int64_t kMicrosInSecond = 1'000'000;
constexpr std::int64_t kFirstDay = -719'528;
constexpr std::int64_t kLastDay = 2'932'896;

// By hand, since it reads every cell, and date::parse builds a stream for each and takes 2020-1-1
// or a seventh decimal without complaint. After a mistake it gives only zeros.
class MomentReader {
 public:
  explicit MomentReader(std::string_view text) : rest_(text) {}

  [[nodiscard]] bool read_all() const { return sound_ && rest_.empty(); }

  std::int64_t Days() {
    const std::chrono::year year(Digits(4, 9999));
    const std::chrono::month month(static_cast<unsigned>(After("-").Digits(2, 12)));
    const std::chrono::day day(static_cast<unsigned>(After("-").Digits(2, 31)));
    sound_ &= (year / month / day).ok();
    return sound_ ? std::chrono::sys_days(year / month / day).time_since_epoch().count() : 0;
  }

  std::int64_t TimeOfDay() {
    std::int64_t micros = Minutes() * 60 * kMicrosInSecond;
    if (Skip(":")) micros += Digits(2, 59) * kMicrosInSecond;
    if (!Skip(".")) return micros;
    std::int64_t worth = kMicrosInSecond;
    do {
      worth /= 10;
      micros += worth * Digits(1, worth > 0 ? 9 : 0);
    } while (sound_ && !rest_.empty() && IsDigit(rest_.front()));
    return micros;
  }

  std::int64_t Offset() {
    if (Skip("Zz")) return 0;
    const std::int64_t sign = rest_.starts_with('-') ? -1 : 1;
    return sign * After("+-").Minutes() * 60 * kMicrosInSecond;
  }

  MomentReader& After(std::string_view one_of) {
    sound_ &= Skip(one_of);
    return *this;
  }

 private:
  static bool IsDigit(char letter) { return letter >= '0' && letter <= '9'; }

  bool Skip(std::string_view one_of) {
    if (rest_.empty() || one_of.find(rest_.front()) == std::string_view::npos) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::int64_t Minutes() {
    const std::int64_t hours = Digits(2, 23);
    return (hours * 60) + After(":").Digits(2, 59);
  }

  int Digits(int count, int most) {
    int number = 0;
    for (; count > 0; --count) {
      sound_ &= !rest_.empty() && IsDigit(rest_.front());
      if (!sound_) return 0;
      number = (number * 10) + (rest_.front() - '0');
      rest_.remove_prefix(1);
    }
    sound_ &= number <= most;
    return number;
  }

  std::string_view rest_;
  bool sound_ = true;
};

std::string FormatDay(std::int64_t days) {
  const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(days))};
  return fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
}

std::string FormatTimeOfDay(std::int64_t micros) {
  const std::int64_t seconds = micros / kMicrosInSecond;
  return fmt::format("{:02}:{:02}:{:02}.{:06}", seconds / 3600, seconds / 60 % 60, seconds % 60,
                     micros % kMicrosInSecond);
}

// Not date::from_stream, which converts an unset number when the text ends before its seconds.
std::optional<std::chrono::sys_seconds> ParseLeadingTime(const char* format,
                                                         std::string_view text) {
  std::tm fields{};
  if (strptime(std::string(text).c_str(), format, &fields) == nullptr) return std::nullopt;
  const auto day = std::chrono::year(1900 + fields.tm_year) / (fields.tm_mon + 1) / fields.tm_mday;
  if (!day.ok()) return std::nullopt;
  return std::chrono::sys_days(day) + std::chrono::hours(fields.tm_hour) +
         std::chrono::minutes(fields.tm_min) + std::chrono::seconds(fields.tm_sec);
}

}  // namespace

std::string FormatTime(const char* format, std::chrono::sys_seconds time) {
  return date::format(std::locale::classic(), format, time);
}

std::string FormatTime(const char* format, Time time) {
  return date::format(std::locale::classic(), format, time);
}

std::optional<std::chrono::sys_seconds> ParseTime(const char* format, std::string_view text) {
  const auto time = ParseLeadingTime(format, text);
  return time && FormatTime(format, *time) == text ? time : std::nullopt;
}

// FormatTime would take a third of the time of a GetObject.
std::string FormatHttpDate(std::chrono::sys_seconds time) {
  constexpr std::array kDays{"Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"};
  constexpr std::array kMonths{"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                               "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
  const auto day = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(day);
  const std::chrono::hh_mm_ss clock(time - day);
  return fmt::format(
      "{}, {:02} {} {:04} {:02}:{:02}:{:02} GMT", kDays.at(std::chrono::weekday(day).c_encoding()),
      static_cast<unsigned>(date.day()), kMonths.at(static_cast<unsigned>(date.month()) - 1),
      static_cast<int>(date.year()), clock.hours().count(), clock.minutes().count(),
      clock.seconds().count());
}

std::optional<std::chrono::sys_seconds> ParseHttpDate(std::string_view text) {
  if (text.empty()) return std::nullopt;
  for (const char* format : {"%a, %d %b %Y %T", "%A, %d-%b-%y %T", "%a %b %d %T %Y"}) {
    if (const auto time = ParseLeadingTime(format, text)) return time;
  }
  return std::nullopt;
}

std::optional<std::int64_t> ParseMoment(std::string_view text, MomentKind kind) {
  MomentReader reader(text);
  std::int64_t moment = kind == MomentKind::kTime ? reader.TimeOfDay() : reader.Days();
  if (kind == MomentKind::kTimestamp || kind == MomentKind::kTimestampTz) {
    moment = (moment * kMicrosInDay) + reader.After("Tt ").TimeOfDay();
  }
  if (kind == MomentKind::kTimestampTz) moment -= reader.Offset();
  return reader.read_all() ? std::optional(moment) : std::nullopt;
}

std::string FormatMoment(std::int64_t moment, MomentKind kind) {
  if (kind == MomentKind::kTime) return FormatTimeOfDay(moment);
  const std::int64_t micros = ((moment % kMicrosInDay) + kMicrosInDay) % kMicrosInDay;
  const std::int64_t days = kind == MomentKind::kDate
                                ? moment
                                : (moment / kMicrosInDay) - (moment % kMicrosInDay < 0 ? 1 : 0);
  if (days < kFirstDay || days > kLastDay) return std::to_string(moment);
  if (kind == MomentKind::kDate) return FormatDay(days);
  return fmt::format("{}T{}{}", FormatDay(days), FormatTimeOfDay(micros),
                     kind == MomentKind::kTimestampTz ? "+00:00" : "");
}

}  // namespace growler
