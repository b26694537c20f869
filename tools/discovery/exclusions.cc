#include "tools/discovery/exclusions.h"

#include <algorithm>
#include <stdexcept>

#include <boost/regex.hpp>

#include "core/base/check.h"

namespace growler::discovery {
namespace {

bool Matches(const boost::regex& pattern, const std::string& text) {
  try {
    return boost::regex_match(text, pattern);
  } catch (const std::runtime_error&) {
    return false;  // It gave up on a pattern that backtracks without end.
  }
}

}  // namespace

Result<std::function<bool(const std::string& url)>> ExclusionsOf(
    const std::vector<std::string>& patterns) {
  std::vector<boost::regex> compiled;
  for (const std::string& pattern : patterns) {
    try {
      compiled.emplace_back(pattern);
    } catch (const std::runtime_error& error) {
      return Fail(ErrorCode::kInvalidArgument,
                  "{:?} is not a regular expression such as .*/tmp: {}", pattern, error.what());
    }
  }
  return [compiled](const std::string& url) {
    constexpr std::string_view kLocal = "file://";
    return std::ranges::any_of(compiled, [&](const boost::regex& pattern) {
      const auto fits = [&](const std::string& text) {
        return Matches(pattern, text) || Matches(pattern, text + '/');
      };
      return fits(url) || (url.starts_with(kLocal) && fits(url.substr(kLocal.size())));
    });
  };
}

}  // namespace growler::discovery
