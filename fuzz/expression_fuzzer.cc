// An input is an expression. It is tried under each grammar, and run on an item if it binds.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "core/expression/bind.h"
#include "core/expression/condition.h"
#include "core/expression/document.h"
#include "core/expression/key_condition.h"
#include "core/expression/lexer.h"
#include "core/expression/update.h"
#include "core/model/check.h"
#include "core/model/text.h"

namespace growler::expression {
namespace {

Item Sample() {
  return {{"n", 1},
          {"s", "text"},
          {"b", Binary{"\1"}},
          {"t", StringSet{"x", "y"}},
          {"l", List{1, List{2, 3}, Item{{"k", true}}}},
          {"m", Item{{"k", Null()}, {"l", List{NumberSet{1}}}}}};
}

void Run(Grammar grammar, const Expression& expression, const Item& item) {
  if (grammar == Grammar::kCondition) {
    Holds(expression, item);
    static_cast<void>(KeyTermsOf(expression));
  } else if (grammar == Grammar::kProjection) {
    GROWLER_CHECK(Projector(expression.paths).Project(item).size() <= item.size());
  } else if (const Result<Updated> updated = ApplyUpdate(expression, item)) {
    for (const Path& path : updated->written)
      GROWLER_CHECK(Resolve(updated->item, path) != nullptr);
  }
}

// "#x" stands for the name x, and ":x" for the sample's attribute x.
void Try(const std::optional<std::string>& text) {
  const Item item = Sample();
  Names names;
  Item values;
  for (const auto& [kind, word] : Tokenize(*text)) {
    if (kind == Token::Kind::kNamePlaceholder) names.emplace(word, word.substr(1));
    const Value* value =
        kind == Token::Kind::kValuePlaceholder ? item.Find(word.substr(1)) : nullptr;
    if (value != nullptr) values.Set(std::string(word), *value);
  }
  Cache cache;
  for (const Grammar grammar : {Grammar::kCondition, Grammar::kUpdate, Grammar::kProjection}) {
    std::optional<Expression> expression;
    const Status bound = Bind(cache, names, values, {{"Expression", grammar, text, expression}});
    bound ? Run(grammar, *expression, item) : GROWLER_CHECK(IsUtf8(bound.error().message));
  }
}

}  // namespace
}  // namespace growler::expression

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  growler::expression::Try(std::string(reinterpret_cast<const char*>(data), size));
  return 0;
}
