#include "store/aws/aws_profile.h"

#include <algorithm>
#include <optional>

#include "core/base/check.h"
#include "core/base/text.h"
#include "core/codec/saved_text.h"

namespace growler {
namespace {

constexpr std::string_view kIniBlanks = " \t\r";

std::string_view WithoutBlanks(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kIniBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kIniBlanks) + 1);
}

// A comment starts the line, or follows a blank.
std::string_view WithoutComment(std::string_view line) {
  for (std::size_t i = 0; i < line.size(); ++i) {
    const bool may_start = i == 0 || line[i - 1] == ' ' || line[i - 1] == '\t';
    if (may_start && (line[i] == '#' || line[i] == ';')) return line.substr(0, i);
  }
  return line;
}

std::optional<std::string_view> ProfileNamedBy(std::string_view header, AwsFile kind) {
  const std::string_view word = kind == AwsFile::kServices ? "services" : "profile";
  if (kind == AwsFile::kCredentials || (kind == AwsFile::kConfig && header == "default"))
    return header;
  if (!header.starts_with(word) || header.find_first_of(kIniBlanks) != word.size()) return {};
  const std::string_view name = WithoutBlanks(header.substr(word.size()));
  const bool quoted =
      name.size() >= 2 && name.front() == name.back() && (name[0] == '"' || name[0] == '\'');
  return quoted ? name.substr(1, name.size() - 2) : name;
}

}  // namespace

Result<AwsProfiles> ParseAwsProfiles(std::string_view text, AwsFile kind) {
  constexpr std::size_t kNone = std::string_view::npos;
  GROWLER_ASSIGN_OR_RETURN(const std::string decoded, DecodeText(text));
  text = decoded;
  AwsProfiles profiles;
  AwsProfile other_section;
  AwsProfile* section = nullptr;
  std::size_t block_indent = kNone;  // Of the key that opened a nested block.
  std::string block;
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view whole = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(whole.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
    const std::string_view line = WithoutBlanks(WithoutComment(whole));
    const std::size_t indent = whole.find_first_not_of(kIniBlanks);
    const bool nested = indent > block_indent;
    if (line.empty() || (nested && (kind != AwsFile::kServices || section == &other_section)))
      continue;
    if (!nested) block_indent = kNone;

    if (const std::size_t close = line.rfind(']'); !nested && line[0] == '[' && close != kNone) {
      const auto name = ProfileNamedBy(WithoutBlanks(line.substr(1, close - 1)), kind);
      section = name ? &profiles[std::string(*name)] : &other_section;
      continue;
    }
    const std::size_t sign = line.find_first_of("=:");
    if (sign == kNone || sign == 0 || section == nullptr) {
      return Fail(ErrorCode::kInvalidArgument, "line {} should be [profile]{}", number,
                  section == nullptr ? "" : " or key = value");
    }
    const std::string key = ToLowerAscii(WithoutBlanks(line.substr(0, sign)));
    const std::string_view value = WithoutBlanks(line.substr(sign + 1));
    if (nested) {
      (*section)[fmt::format("{}.{}", block, key)] = value;
    } else if (value.empty()) {
      block_indent = indent;
      block = key;
    } else {
      (*section)[key] = value;
    }
  }
  return profiles;
}

}  // namespace growler
