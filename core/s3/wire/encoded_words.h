// RFC 2047, in which S3 takes and returns user metadata that is not printable ASCII.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace growler::s3 {

// Empty unless `value` is one or more well-formed words of UTF-8, and nothing else.
std::optional<std::string> DecodeWords(std::string_view value);
// Printable ASCII stays as it is. The result is always safe in a header.
std::string EncodeWord(std::string_view utf8);

std::string Utf8OfLatin1(std::string_view bytes);

}  // namespace growler::s3
