#include "tools/diff/placeholders.h"

#include <cctype>

namespace growler::diff {

std::vector<std::string> TokensOf(const std::string& expression) {
  const auto in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  std::vector<std::string> tokens;
  char last = ' ';
  for (const char c : expression) {
    const bool continues = c == ' ' ||
                           (in_word(c) && (in_word(last) || last == '#' || last == ':')) ||
                           ((last == '<' || last == '>') && (c == '=' || c == '>'));
    if (tokens.empty() || !continues) tokens.emplace_back();
    tokens.back() += last = c;
  }
  return tokens;
}

std::vector<std::string> PlaceholdersIn(const Json& request) {
  std::vector<std::string> placeholders;
  for (const auto& member : request.items()) {
    if (!member.key().ends_with("Expression")) continue;
    for (const std::string& token : TokensOf(TextOf(request, member.key()))) {
      if (token[0] == '#' || token[0] == ':')
        placeholders.push_back(token.substr(0, token.find(' ')));
    }
  }
  return placeholders;
}

void DropUnusedPlaceholders(Json& json) {
  if (!json.is_structured()) return;
  for (Json& part : json) DropUnusedPlaceholders(part);
  for (const char* kind : {kNames, kValues}) {
    if (!json.contains(kind)) continue;
    Json kept;
    for (const std::string& used : PlaceholdersIn(json)) {
      if (json[kind].contains(used)) kept[used] = json[kind][used];
    }
    json.erase(kind);
    if (!kept.empty()) json[kind] = kept;
  }
}

}  // namespace growler::diff
