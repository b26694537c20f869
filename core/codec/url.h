#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "growler/result.h"

namespace growler {

// As one segment of a path, or a value in a query: all but RFC 3986's unreserved characters.
std::string PercentEncode(std::string_view text);
// All but the bytes that `keep` is true for, and always the percent sign.
std::string PercentEncode(std::string_view text, bool (*keep)(char));

// Java writes a space as "+", so that is how it is read.
Result<std::string> PercentDecode(std::string_view text);

// A request's path and query.
struct Target {
  // Decodes them.
  static Result<Target> Parse(std::string_view text);
  // Only cuts the text at every slash, for routes that take no escapes and no query.
  static Target Verbatim(std::string_view text);

  // A step in braces stands for any segment.
  [[nodiscard]] bool Fits(std::string_view pattern) const;
  // The last value that the query gives it.
  [[nodiscard]] std::optional<std::string> Parameter(std::string_view name) const;

  std::vector<std::string> segments;
  std::vector<std::pair<std::string, std::string>> query;
};

// A web page's origin as a browser would spell it. Nothing if the URL has more or less than that.
std::optional<std::string> NormalOrigin(std::string_view url);

}  // namespace growler
