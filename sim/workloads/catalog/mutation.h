// What mutants are made from.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "core/expression/lexer.h"
#include "sim/workloads/catalog/mutants.h"

namespace growler::sim {

// Passes every call on. A mutant overrides those that it gets wrong.
class Mutation : public Actor, protected Dynamo, protected Files {
 public:
  explicit Mutation(Actor& next) : next_(next) {}

  Dynamo& dynamo() final { return *this; }
  Files& files() final { return *this; }
  Env& env() final { return next_.env(); }

 protected:
  Result<Response> Call(const Request& request) override { return next_.dynamo().Call(request); }
  Result<std::string> Read(std::string_view url) override { return next_.files().Read(url); }
  Status Create(std::string_view url, std::string_view contents) override {
    return next_.files().Create(url, contents);
  }
  Result<std::vector<std::string>> List(std::string_view folder) override {
    return next_.files().List(folder);
  }
  Status Delete(std::string_view url) override { return next_.files().Delete(url); }

 private:
  Actor& next_;
};

template <typename Mistake>
std::unique_ptr<Actor> Mutate(Actor& actor) {
  return std::make_unique<Mistake>(actor);
}

// A commit to one table is the catalog's only lone UpdateItem, and every other write is a
// transaction.
inline bool IsCommit(const Request& request) {
  return std::holds_alternative<UpdateItemRequest>(request);
}
inline bool IsWrite(const Request& request) {
  return IsCommit(request) || std::holds_alternative<TransactWriteItemsRequest>(request);
}

// Only the identifier of a table has a dot.
inline bool IsTable(const Item& item) {
  const auto* identifier = item.Find<std::string>("identifier");
  return identifier != nullptr && identifier->find('.') != std::string::npos;
}

using Actions = std::vector<TransactAction>;

// DynamoDB refuses a request with a value that no expression uses.
template <typename Write>
void ReplaceCondition(Write& write, std::optional<std::string> condition) {
  std::string text = condition.value_or("");
  if constexpr (requires { write.update; }) text += ' ' + write.update.value_or("");
  Item values;
  for (const expression::Token& token : expression::Tokenize(text)) {
    if (const Value* value = write.values.Find(token.text))
      values.Set(std::string(token.text), *value);
  }
  write.condition = std::move(condition);
  write.values = std::move(values);
}

inline bool PutsTable(const TransactAction& action) {
  const auto* put = std::get_if<PutItemRequest>(&action);
  return put != nullptr && IsTable(put->item);
}

template <void (*Edit)(Request&)>
class Editing final : public Mutation {
 public:
  using Mutation::Mutation;

 private:
  Result<Response> Call(const Request& request) override {
    Request edited = request;
    Edit(edited);
    return Mutation::Call(edited);
  }
};

template <void (*Edit)(Actions&)>
void InTransactions(Request& request) {
  if (auto* transaction = std::get_if<TransactWriteItemsRequest>(&request))
    Edit(transaction->actions);
}

std::span<const Mutant> MutantsOfWrites();
std::span<const Mutant> MutantsOfRest();
std::span<const Mutant> MutantsOfReadsAndErrors();

}  // namespace growler::sim
