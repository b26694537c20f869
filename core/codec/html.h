#pragma once

#include <string>
#include <string_view>

namespace growler {

// For an element's text, or an attribute in double quotes, in HTML or XML.
std::string EscapeHtml(std::string_view text);

}  // namespace growler
