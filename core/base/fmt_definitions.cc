// The compiled part of fmt, of which distributions ship no static archive. Using fmt header-only
// everywhere instead would double the time of a build.
#define FMT_HEADER_ONLY
#include <fmt/format.h>

// Formatting a time needs this one, which nothing above uses.
template std::locale fmt::detail::locale_ref::get<std::locale>() const;
