#include "core/engine/planning/arn.h"

#include <algorithm>

#include <fmt/core.h>

namespace growler::engine {
namespace {

// Takes the text up to the separator, or all of it.
std::string_view TakeField(std::string_view& text, char separator) {
  const std::string_view field = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(field.size() + 1, text.size()));
  return field;
}

}  // namespace

std::optional<Arn> ParseArn(std::string_view text) {
  constexpr std::size_t kAccountDigits = 12;
  if (!text.starts_with("arn:") || text.ends_with('/')) return std::nullopt;
  TakeField(text, ':');
  if (!TakeField(text, ':').starts_with("aws") || TakeField(text, ':') != "dynamodb" ||
      TakeField(text, ':').empty()) {
    return std::nullopt;
  }
  Arn arn;
  arn.account = TakeField(text, ':');
  if (arn.account.size() != kAccountDigits || TakeField(text, '/') != "table") return std::nullopt;
  arn.table = TakeField(text, '/');
  arn.kind = TakeField(text, '/');
  arn.name = text;
  if (arn.table.empty() || arn.kind.empty() != arn.name.empty()) return std::nullopt;
  return arn;
}

std::string ToString(const Arn& arn) {
  const std::string table =
      fmt::format("arn:aws:dynamodb:{}:{}:table/{}", kRegion, arn.account, arn.table);
  return arn.kind.empty() ? table : fmt::format("{}/{}/{}", table, arn.kind, arn.name);
}

std::string_view TableNameIn(std::string_view name_or_arn) {
  const std::optional<Arn> arn = ParseArn(name_or_arn);
  return arn && arn->kind.empty() ? arn->table : name_or_arn;
}

}  // namespace growler::engine
