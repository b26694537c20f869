// An input is an expression. It is tried under each grammar, and run on an item if it binds.

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "core/base/check.h"
#include "core/base/text.h"
#include "core/expression/bind.h"
#include "core/expression/condition.h"
#include "core/expression/document.h"
#include "core/expression/key_condition.h"
#include "core/expression/lexer.h"
#include "core/expression/update.h"
#include "core/model/item_rules.h"
#include "fuzz/support/target.h"

namespace growler::fuzz {
namespace {

using namespace expression;

const Item& Sample() {
  static const Item kItem{{"n", 1},
                          {"s", "text"},
                          {"b", Binary{"\1"}},
                          {"t", StringSet{"x", "y"}},
                          {"u", NumberSet{1, 2}},
                          {"v", BinarySet{Binary{"\1"}}},
                          {"y", "SS"},
                          {"z", Decimal::Parse("9e125").value()},
                          {"l", List{1, List{2, 3}, Item{{"k", true}}}},
                          {"m", Item{{"k", Null()}, {"l", List{NumberSet{1}}}}}};
  return kItem;
}

// "#x" stands for the name x, and ":x" for the sample's attribute x.
class Binder {
 public:
  explicit Binder(std::string_view text) {
    for (const auto& [kind, word] : Tokenize(text)) {
      if (kind == Token::Kind::kNamePlaceholder) names_.emplace(word, word.substr(1));
      const Value* value =
          kind == Token::Kind::kValuePlaceholder ? Sample().Find(word.substr(1)) : nullptr;
      if (value != nullptr) values_.Set(std::string(word), *value);
    }
  }

  std::optional<Expression> Bound(Grammar grammar, const std::optional<std::string>& text) {
    std::optional<Expression> bound;
    const Status status = Bind(cache_, names_, values_, {{"Expression", grammar, text, bound}});
    if (status) return bound;
    GROWLER_CHECK(status.error().code == ErrorCode::kValidation && IsUtf8(status.error().message));
    return std::nullopt;
  }

 private:
  Cache cache_;
  Names names_;
  Item values_;
};

bool Mentions(const std::vector<Path>& paths, std::string_view name) {
  return std::ranges::any_of(paths, [&](const Path& path) { return path.front().name == name; });
}

void CheckCondition(const Expression& condition, const std::optional<Expression>& negation) {
  const bool holds = Holds(condition, Sample());
  if (negation) GROWLER_CHECK(Holds(*negation, Sample()) != holds);
  Item mentioned;
  for (const auto& [name, value] : Sample()) {
    if (Mentions(condition.paths, name)) mentioned.Set(name, value);
  }
  GROWLER_CHECK(Holds(condition, mentioned) == holds);
  for (const KeyTerm& term : KeyTermsOf(condition).value_or(std::vector<KeyTerm>())) {
    GROWLER_CHECK(Mentions(condition.paths, term.attribute));
    GROWLER_CHECK(term.operands.size() == (term.op == Op::kBetween ? 2U : 1U));
  }
}

void CheckProjection(const Expression& projection) {
  const Item projected = Projector(projection.paths).Project(Sample());
  for (const auto& [name, value] : projected) GROWLER_CHECK(Mentions(projection.paths, name));
  for (const Path& path : projection.paths) {
    // A projection closes the gaps in a list, so positions change.
    if (std::ranges::any_of(path, &Step::is_position)) continue;
    const Value* before = Resolve(Sample(), path);
    const Value* after = Resolve(projected, path);
    GROWLER_CHECK(before == nullptr ? after == nullptr : after != nullptr && *after == *before);
  }
}

void CheckUpdate(const Expression& update) {
  const Result<Updated> updated = ApplyUpdate(update, Sample());
  if (!updated) {
    GROWLER_CHECK(updated.error().code == ErrorCode::kValidation);
    return;
  }
  GROWLER_CHECK(ValidateItem(updated->item));
  for (const Path& path : updated->written) GROWLER_CHECK(Resolve(updated->item, path) != nullptr);
  const std::vector<Path> targets = TargetsOf(update);
  for (const auto& [name, value] : Sample()) {
    const Value* after = updated->item.Find(name);
    GROWLER_CHECK(Mentions(targets, name) || (after != nullptr && *after == value));
  }
}

}  // namespace

void Try(std::string_view input) {
  const std::string text(input);
  Binder binder(text);
  if (const auto condition = binder.Bound(Grammar::kCondition, text))
    CheckCondition(*condition, binder.Bound(Grammar::kCondition, "NOT (" + text + ")"));
  if (const auto projection = binder.Bound(Grammar::kProjection, text))
    CheckProjection(*projection);
  if (const auto update = binder.Bound(Grammar::kUpdate, text)) CheckUpdate(*update);
}

}  // namespace growler::fuzz
