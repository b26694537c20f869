// The compiled part of fmt, of which distributions ship no static archive. Using fmt header-only
// everywhere instead would double the time of a build.
#define FMT_HEADER_ONLY
#include <fmt/format.h>
