#include "tools/race/endpoint/normalizer.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <optional>
#include <stdexcept>

#include <boost/regex.hpp>
#include <fmt/core.h>

#include "core/base/check.h"
#include "core/base/parse_number.h"

namespace growler::race {
namespace {

constexpr const char* kUuidPattern =
    "[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}"
    "|(?<![0-9a-f])[0-9a-f]{12}[1-7][0-9a-f]{3}[89ab][0-9a-f]{15}(?![0-9a-f])";
// ISO 8601, or the time since 1970 in anything from seconds to nanoseconds.
constexpr const char* kTimePattern =
    R"(\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?|(?<![\d.])\d{10}(?:\d{3}){0,3}(?:\.\d+)?(?!\d))";
constexpr std::size_t kShortestBuiltIn = 10;  // Seconds since 1970.
constexpr std::size_t kIsoSecondsLength = 19;

// Anything else is a constant, or a number that only looks like a time.
bool IsNear(Time present, std::string_view time) {
  const Duration ahead = TimeOf(time) - present;
  return ahead > -std::chrono::days(3) && ahead < std::chrono::years(2);
}

}  // namespace

Time TimeOf(std::string_view text) {
  using namespace std::chrono;
  const auto field = [text](std::size_t at, std::size_t digits = 2) {
    return ParseNumber<std::int64_t>(text.substr(at, digits)).value();
  };
  const bool is_iso = text[4] == '-';
  const std::size_t end_of_seconds = is_iso ? kIsoSecondsLength : kShortestBuiltIn;
  std::string fraction(text.substr(end_of_seconds + (text.find('.') == end_of_seconds ? 1 : 0)));
  fraction.resize(3, '0');
  const milliseconds result(ParseNumber<int>(fraction).value());
  if (!is_iso) return Time(seconds(field(0, kShortestBuiltIn))) + result;
  const auto date =
      year(static_cast<int>(field(0, 4))) / static_cast<int>(field(5)) / static_cast<int>(field(8));
  return sys_days(date) + hours(field(11)) + minutes(field(14)) + seconds(field(17)) + result;
}

Duration TickOf(std::string_view time) {
  const std::size_t end_of_seconds = time[4] == '-' ? kIsoSecondsLength : kShortestBuiltIn;
  if (time.size() == end_of_seconds) return std::chrono::seconds(1);
  const std::size_t digits = time.size() - end_of_seconds - 1;
  return Duration(time[end_of_seconds] != '.' || digits > 2 ? 1 : digits == 2 ? 10 : 100);
}

struct Normalizer::Patterns {
  struct Pattern {
    boost::regex regex;
    std::optional<Kind> kind;  // Empty for the warehouse.
  };

  struct Match {
    std::size_t size;
    std::optional<Kind> kind;
  };

  // By where they begin. None overlap.
  [[nodiscard]] std::map<std::size_t, Match> MatchesIn(std::string_view text) const {
    std::map<std::size_t, Match> matches;
    const bool may_have_built_in = text.size() >= kShortestBuiltIn &&
                                   text.find_first_of("0123456789") != std::string_view::npos;
    for (const auto& [regex, kind] : all) {
      if (kind != Kind::kMasked && !may_have_built_in) continue;
      for (boost::cregex_iterator found(text.begin(), text.end(), regex, boost::match_not_null),
           end;
           found != end; ++found) {
        const auto begin = static_cast<std::size_t>((*found)[0].first - text.begin());
        const auto size = static_cast<std::size_t>(found->length());
        if (kind == Kind::kTime && !IsNear(present, text.substr(begin, size))) continue;
        const auto next = matches.lower_bound(begin + size);
        if (next == matches.begin() ||
            std::prev(next)->first + std::prev(next)->second.size <= begin)
          matches.emplace(begin, Match{size, kind});
      }
    }
    return matches;
  }

  std::vector<Pattern> all;  // An earlier one wins.
  Time present;
};

Result<Normalizer> Normalizer::With(const std::vector<std::string>& masks, const std::string& root,
                                    Time present) {
  auto patterns = std::make_shared<Patterns>();
  patterns->present = present;
  patterns->all.push_back({boost::regex(fmt::format(R"(\Q{}\E/\d+/warehouse)", root)), {}});
  for (const std::string& mask : masks) {
    try {
      patterns->all.push_back({boost::regex(mask), Kind::kMasked});
    } catch (const std::exception& error) {
      return Fail(ErrorCode::kInvalidArgument, "the mask {:?} is not a regular expression: {}",
                  mask, error.what());
    }
  }
  patterns->all.push_back({boost::regex(kUuidPattern), Kind::kUuid});
  patterns->all.push_back({boost::regex(kTimePattern), Kind::kTime});
  Normalizer ids;
  ids.patterns_ = std::move(patterns);
  return ids;
}

std::string Normalizer::Replace(std::string_view text, const Replacer& replace) const {
  std::map<std::size_t, Patterns::Match> matches;
  try {
    matches = patterns_->MatchesIn(text);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("a mask failed: {}", error.what()));
  }
  std::string result;
  std::size_t done = 0;
  for (const auto& [begin, match] : matches) {
    result += text.substr(done, begin - done);
    result +=
        match.kind ? replace(*match.kind, text.substr(begin, match.size)) : "$GROWLER_WAREHOUSE";
    done = begin + match.size;
  }
  return result.append(text.substr(done));
}

std::string Normalizer::Normalized(std::string_view text) const {
  return Replace(text, [](Kind kind, std::string_view /*id*/) {
    return std::array{"<uuid>", "<time>", "<id>"}.at(static_cast<std::size_t>(kind));
  });
}

std::string Numbering::operator()(std::string_view text) {
  return ids_.Replace(text, [this](Normalizer::Kind kind, std::string_view id) {
    std::map<std::string, std::size_t>& numbers = numbers_[kind];
    return fmt::format("{}{}", std::array{"uuid", "time", "id"}.at(static_cast<std::size_t>(kind)),
                       numbers.try_emplace(std::string(id), numbers.size() + 1).first->second);
  });
}

}  // namespace growler::race
