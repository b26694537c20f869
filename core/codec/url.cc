#include "core/codec/url.h"

#include <ranges>

#include <boost/url/encode.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/pct_string_view.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

#include "core/base/check.h"
#include "core/base/text.h"

namespace growler {

Result<std::string> PercentDecode(std::string_view text) {
  if (text.find_first_of("%+") == std::string_view::npos) return std::string(text);
  const auto encoded = boost::urls::make_pct_string_view(text);
  if (!encoded) return Fail(ErrorCode::kSerialization, "The URL has a bad % escape in {:?}", text);
  boost::urls::encoding_opts options;
  options.space_as_plus = true;
  return encoded->decode(options);
}

std::string PercentEncode(std::string_view text) {
  return boost::urls::encode(text, boost::urls::unreserved_chars);
}

std::string PercentEncode(std::string_view text, bool (*keep)(char)) {
  return boost::urls::encode(text, [keep](char c) noexcept { return c != '%' && keep(c); });
}

// Part by part, since Boost's parser of whole targets refuses bytes that clients send unescaped.
Result<Target> Target::Parse(std::string_view text) {
  Target target;
  for (std::string_view path = TakeUntil("?", text); !path.empty();) {
    GROWLER_ASSIGN_OR_RETURN(target.segments.emplace_back(), PercentDecode(TakeUntil("/", path)));
  }
  while (!text.empty()) {
    std::string_view rest = TakeUntil("&", text);
    auto& parameter = target.query.emplace_back();
    GROWLER_ASSIGN_OR_RETURN(parameter.first, PercentDecode(TakeUntil("=", rest)));
    GROWLER_ASSIGN_OR_RETURN(parameter.second, PercentDecode(rest));
  }
  return target;
}

Target Target::Verbatim(std::string_view text) {
  Target target;
  const bool ends_empty = text.ends_with('/');
  while (!text.empty()) target.segments.emplace_back(TakeUntil("/", text));
  if (ends_empty) target.segments.emplace_back();
  return target;
}

bool Target::Fits(std::string_view pattern) const {
  for (const std::string& segment : segments) {
    const std::string_view wanted = TakeUntil("/", pattern);
    if (wanted.empty() || (!wanted.starts_with('{') && wanted != segment)) return false;
  }
  return pattern.empty();
}

std::optional<std::string> Target::Parameter(std::string_view name) const {
  for (const auto& [key, value] : query | std::views::reverse) {
    if (key == name) return value;
  }
  return std::nullopt;
}

std::optional<std::string> NormalOrigin(std::string_view url) {
  const std::string lower = ToLowerAscii(url);
  const auto parsed = boost::urls::parse_absolute_uri(lower);
  if (!parsed || parsed->has_userinfo() || parsed->has_query()) return std::nullopt;
  const std::string scheme(parsed->scheme());
  const std::string host(parsed->encoded_host());
  const std::string port(parsed->port());
  if (host.empty() || host.find('*') != std::string::npos || parsed->encoded_path().size() > 1)
    return std::nullopt;
  const bool usual_port = port.empty() || port == (scheme == "https" ? "443" : "80");
  return fmt::format("{}://{}{}", scheme, host, usual_port ? "" : ':' + port);
}

}  // namespace growler
