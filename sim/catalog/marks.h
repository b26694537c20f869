// How marks are kept in properties.
#pragma once

#include <string>
#include <string_view>

namespace growler::sim {

inline constexpr std::string_view kMarkPrefix = "mark.";

inline std::string PropertyFor(std::string_view mark) {
  return std::string(kMarkPrefix).append(mark);
}

}  // namespace growler::sim
