// Finds what answers a request in a table of routes. The refusals are each protocol's own.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "core/codec/url.h"

namespace growler {

template <typename Handler>
struct Route {
  std::string_view method;
  std::string_view path;  // As Target::Fits takes it.
  Handler answer;
};

// The first route that fits, or null.
template <typename Routes>
const typename Routes::value_type* FindRoute(const Routes& routes, std::string_view method,
                                             const Target& target) {
  const auto found = std::ranges::find_if(
      routes, [&](const auto& route) { return route.method == method && target.Fits(route.path); });
  return found == routes.end() ? nullptr : &*found;
}

// The value of a 405's Allow header. Empty if no route has that path.
template <typename Routes>
std::string AllowedMethods(const Routes& routes, const Target& target) {
  std::string methods;
  for (const auto& route : routes) {
    if (target.Fits(route.path)) methods.append(methods.empty() ? "" : ", ").append(route.method);
  }
  return methods;
}

}  // namespace growler
