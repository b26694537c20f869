#include "core/expression/tree.h"

namespace growler::expression {

std::string_view NameOf(Op op) {
  switch (op) {
    case Op::kEqual:
      return "=";
    case Op::kNotEqual:
      return "<>";
    case Op::kLess:
      return "<";
    case Op::kLessOrEqual:
      return "<=";
    case Op::kGreater:
      return ">";
    case Op::kGreaterOrEqual:
      return ">=";
    case Op::kBetween:
      return "BETWEEN";
    case Op::kIn:
      return "IN";
    case Op::kAnd:
      return "AND";
    case Op::kOr:
      return "OR";
    case Op::kNot:
      return "NOT";
    case Op::kAttributeExists:
      return "attribute_exists";
    case Op::kAttributeNotExists:
      return "attribute_not_exists";
    case Op::kAttributeType:
      return "attribute_type";
    case Op::kBeginsWith:
      return "begins_with";
    case Op::kContains:
      return "contains";
    case Op::kSize:
      return "size";
    case Op::kIfNotExists:
      return "if_not_exists";
    case Op::kListAppend:
      return "list_append";
    case Op::kPlus:
      return "+";
    case Op::kMinus:
      return "-";
    case Op::kSet:
      return "SET";
    case Op::kRemove:
      return "REMOVE";
    case Op::kAdd:
      return "ADD";
    case Op::kDelete:
      return "DELETE";
    case Op::kPath:
    case Op::kValue:
    case Op::kSequence:
      break;
  }
  return "";
}

}  // namespace growler::expression
