#include "core/partiql/cursor.h"

#include <algorithm>

#include "core/base/check.h"
#include "core/base/text.h"

namespace growler::partiql {

Cursor::Cursor(std::string_view statement) {
  bool readable = IsUtf8(statement);
  do {
    readable &= tokens_.emplace_back(TakeToken(statement)).kind != Token::Kind::kUnreadable;
  } while (tokens_.back().kind != Token::Kind::kEnd);
  if (!readable) Fail("");  // DynamoDB gives no reason either.
}

const Token& Cursor::Peek(std::size_t ahead) const {
  return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
}

const Token& Cursor::Take() {
  const Token& token = Peek();
  ++next_;
  return token;
}

bool Cursor::Accept(std::string_view spelling) {
  if (!Peek().Is(spelling)) return false;
  ++next_;
  return true;
}

void Cursor::Expect(std::string_view spelling, std::string_view name) {
  if (!Accept(spelling)) Fail(fmt::format("Expected {}", name));
}

void Cursor::Fail(std::string_view reason) {
  if (!fault_) fault_ = reason;
  next_ = tokens_.size();
}

Status Cursor::Verdict() const {
  if (!fault_) return {};
  return Invalid("Statement wasn't well formed, can't be processed: {}", *fault_);
}

}  // namespace growler::partiql
