#include "core/expression/key_condition.h"

#include <algorithm>
#include <optional>

#include "core/base/check.h"

namespace growler::expression {
namespace {

// The operator that says the same with its operands swapped.
std::optional<Op> Mirrored(Op op) {
  switch (op) {
    case Op::kEqual:
      return op;
    case Op::kLess:
      return Op::kGreater;
    case Op::kLessOrEqual:
      return Op::kGreaterOrEqual;
    case Op::kGreater:
      return Op::kLess;
    case Op::kGreaterOrEqual:
      return Op::kLessOrEqual;
    default:
      return std::nullopt;
  }
}

Status Collect(const Expression& condition, const Node& node, std::vector<KeyTerm>& terms) {
  if (node.op == Op::kAnd) {
    for (const Node& operand : node.operands) {
      GROWLER_RETURN_IF_ERROR(Collect(condition, operand, terms));
    }
    return {};
  }
  GROWLER_ASSIGN_OR_RETURN(KeyTerm term, KeyTermOf(condition, node));
  if (std::ranges::count(terms, term.attribute, &KeyTerm::attribute) > 0) {
    return Invalid(
        "Invalid KeyConditionExpression: KeyConditionExpressions must only contain one condition "
        "per key");
  }
  terms.push_back(std::move(term));
  return {};
}

}  // namespace

Result<KeyTerm> KeyTermOf(const Expression& condition, const Node& node) {
  const std::optional<Op> mirrored = Mirrored(node.op);
  if (!mirrored && node.op != Op::kBetween && node.op != Op::kBeginsWith) {
    return Invalid("Invalid operator used in KeyConditionExpression: {}", NameOf(node.op));
  }
  KeyTerm term{.op = node.op};
  for (const Node& operand : node.operands) {
    if (operand.op == Op::kValue) {
      term.operands.push_back(condition.ValueOf(operand));
      continue;
    }
    if (operand.op != Op::kPath) {
      return Invalid("KeyConditionExpressions cannot contain nested operations");
    }
    if (!term.attribute.empty()) {
      return Invalid(
          "Invalid condition in KeyConditionExpression: Multiple attribute names used in one "
          "condition");
    }
    const Path& path = condition.PathOf(operand);
    if (path.size() > 1) {
      return Invalid("KeyConditionExpressions cannot have conditions on nested attributes");
    }
    term.attribute = path.front().name;
  }
  if (term.attribute.empty()) {
    return Invalid("Invalid condition in KeyConditionExpression: No key attribute specified");
  }
  if (node.operands.front().op == Op::kPath) return term;
  if (!mirrored) {
    return Invalid(
        "Invalid condition in KeyConditionExpression: {} operator must have the key attribute as "
        "its first operand",
        NameOf(node.op));
  }
  term.op = *mirrored;
  return term;
}

Result<std::vector<KeyTerm>> KeyTermsOf(const Expression& condition) {
  std::vector<KeyTerm> terms;
  GROWLER_RETURN_IF_ERROR(Collect(condition, condition.root(), terms));
  return terms;
}

}  // namespace growler::expression
