#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "growler/catalog.h"

namespace growler::catalog::rest {

// A request's path and query, decoded. Java writes a space as "+", so that is how it is read.
struct Target {
  static Result<Target> Parse(std::string_view text);

  // A step in braces stands for any segment.
  [[nodiscard]] bool Fits(std::string_view pattern) const;

  std::vector<std::string> segments;
  Properties query;
};

// As one segment of a path, or a value in a query.
std::string Escape(std::string_view text);

// The protocol joins a namespace's levels with the byte 0x1F.
Namespace LevelsIn(std::string_view joined);

// A page token is the hexadecimal of a name, so that it needs no escapes.
std::string ToPageToken(std::string_view name);
Result<std::string> FromPageToken(std::string_view token);

}  // namespace growler::catalog::rest
