#include <set>

#include "core/base/text.h"
#include "core/catalog/metadata/names.h"
#include "core/catalog/schemas/writers.h"

namespace growler::catalog {
namespace {

bool IsAsciiDigit(char c) { return c >= '0' && c <= '9'; }

std::string IdentifierOf(std::string_view name) {
  std::string identifier = name.empty() || IsAsciiDigit(name.front()) ? "_" : "";
  for (const char c : name) {
    if (IsAsciiAlphanumeric(c) || c == '_') {
      identifier += c;
    } else {
      identifier += fmt::format("_x{:02X}", static_cast<unsigned char>(c));
    }
  }
  return identifier;
}

}  // namespace

RecordName RecordNameOf(std::string_view dotted) {
  RecordName record;
  const Namespace levels = SplitLevels(dotted);
  for (std::size_t i = 0; i + 1 < levels.size(); ++i) {
    record.package.append(i == 0 ? "" : ".") += IdentifierOf(levels[i]);
  }
  record.name = IdentifierOf(levels.back());
  if (char& first = record.name.front(); first >= 'a') first = static_cast<char>(first - 'a' + 'A');
  return record;
}

std::vector<std::string> IdentifiersOf(const Json& fields) {
  std::set<std::string, std::less<>> taken;
  for (const Json& field : fields) taken.emplace(AsText(field.at("name")));
  std::vector<std::string> identifiers;
  for (const Json& field : fields) {
    const std::string_view name = AsText(field.at("name"));
    std::string& identifier = identifiers.emplace_back(IdentifierOf(name));
    if (identifier == name) continue;
    while (!taken.insert(identifier).second) identifier += '_';
  }
  return identifiers;
}

std::string_view PrimitiveNameOf(const Json& type) {
  const std::string_view spelled = AsText(type);
  return spelled.substr(0, spelled.find_first_of("(["));
}

}  // namespace growler::catalog
