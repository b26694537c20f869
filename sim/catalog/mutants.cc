#include "sim/catalog/mutants.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "core/expression/lexer.h"

namespace growler::sim {
namespace {

using expression::Token;

constexpr std::string_view kVersion = "v";
constexpr std::string_view kUpdatedAt = "updated_at";

class Decorator : public Dynamo {
 public:
  explicit Decorator(Dynamo& next) : next_(next) {}

 protected:
  Dynamo& next() { return next_; }

 private:
  Dynamo& next_;
};

// DynamoDB refuses a request with a placeholder that no expression uses.
void ReplaceCondition(UpdateItemRequest& update, std::string condition) {
  update.condition = std::move(condition);
  const std::string text = update.update.value_or("") + ' ' + *update.condition;
  Names names;
  Item values;
  for (const Token& token : expression::Tokenize(text)) {
    if (const auto name = update.names.find(token.text); name != update.names.end()) {
      names.insert(*name);
    } else if (const Value* value = update.values.Find(token.text)) {
      values.Set(std::string(token.text), *value);
    }
  }
  update.names = std::move(names);
  update.values = std::move(values);
}

// A commit is the catalog's only lone UpdateItem.
class NoVersionCheck final : public Decorator {
 public:
  using Decorator::Decorator;

  Result<Response> Call(const Request& request) override {
    const auto* commit = std::get_if<UpdateItemRequest>(&request);
    if (commit == nullptr) return next().Call(request);
    UpdateItemRequest unchecked = *commit;
    ReplaceCondition(unchecked, "attribute_exists(v)");
    return next().Call(unchecked);
  }
};

// The value that the write gives to an attribute, or null.
Value* Written(PutItemRequest& put, std::string_view attribute) { return put.item.Find(attribute); }

Value* Written(UpdateItemRequest& update, std::string_view attribute) {
  if (!update.update) return nullptr;
  const std::vector<Token> tokens = expression::Tokenize(*update.update);
  for (std::size_t i = 0; i + 2 < tokens.size(); ++i) {
    const auto name = update.names.find(tokens[i].text);
    if ((name != update.names.end() ? name->second : tokens[i].text) == attribute &&
        tokens[i + 1].Is("=")) {
      return update.values.Find(tokens[i + 2].text);
    }
  }
  return nullptr;
}

class TimestampVersion final : public Decorator {
 public:
  using Decorator::Decorator;

  Result<Response> Call(const Request& request) override {
    Request stamped = request;
    std::visit([](auto& alternative) { Stamp(alternative); }, stamped);
    return next().Call(stamped);
  }

 private:
  static void Stamp(PutItemRequest& put) { UseTimeAsVersion(put); }
  static void Stamp(UpdateItemRequest& update) { UseTimeAsVersion(update); }
  static void Stamp(TransactWriteItemsRequest& transaction) {
    for (TransactAction& action : transaction.actions) {
      std::visit([](auto& write) { Stamp(write); }, action);
    }
  }
  static void Stamp(auto& /*writes_no_version*/) {}

  static void UseTimeAsVersion(auto& write) {
    Value* version = Written(write, kVersion);
    const Value* time = Written(write, kUpdatedAt);
    if (version != nullptr && time != nullptr) *version = ToString(*time);
  }
};

// A rename is the catalog's only transaction that both puts one table and deletes another.
class SplitRename final : public Decorator {
 public:
  using Decorator::Decorator;

  Result<Response> Call(const Request& request) override {
    const auto* transaction = std::get_if<TransactWriteItemsRequest>(&request);
    if (transaction == nullptr) return next().Call(request);
    const std::vector<TransactAction>& actions = transaction->actions;
    const auto removal = std::ranges::find_if(actions, DeletesTable);
    if (removal == actions.end() || std::ranges::none_of(actions, PutsTable)) {
      return next().Call(request);
    }

    const std::ptrdiff_t position = removal - actions.begin();
    TransactWriteItemsRequest put = *transaction;
    put.actions.erase(put.actions.begin() + position);
    if (Result<Response> reply = next().Call(put); !reply) {
      // The catalog expects a reason for each action that it sent.
      std::vector<CancellationReason>& reasons = reply.error().reasons;
      if (!reasons.empty()) reasons.emplace(reasons.begin() + position);
      return reply;
    }
    const Result<Response> reply = next().Call(std::get<DeleteItemRequest>(*removal));
    if (reply) return Response(TransactWriteItemsResponse{});
    Error error = reply.error();
    if (error.code == ErrorCode::kConditionalCheckFailed) {
      error.code = ErrorCode::kTransactionCanceled;
      error.reasons.resize(actions.size());
      error.reasons.begin()[position] = {.code = "ConditionalCheckFailed", .item = error.item};
    }
    return Failure(std::move(error));
  }

 private:
  // Only the identifier of a table has a dot.
  static bool IsTable(const Item& item) {
    const auto* identifier = item.Find<std::string>("identifier");
    return identifier != nullptr && identifier->find('.') != std::string::npos;
  }
  static bool PutsTable(const TransactAction& action) {
    const auto* put = std::get_if<PutItemRequest>(&action);
    return put != nullptr && IsTable(put->item);
  }
  static bool DeletesTable(const TransactAction& action) {
    const auto* remove = std::get_if<DeleteItemRequest>(&action);
    return remove != nullptr && IsTable(remove->key);
  }
};

template <typename Mutation>
std::unique_ptr<Dynamo> Decorate(Dynamo& next) {
  return std::make_unique<Mutation>(next);
}

constexpr auto kMutants = std::to_array<Mutant>({
    {"no-version-check", "a commit asks only that the table exists", Decorate<NoVersionCheck>},
    {"timestamp-version", "the version is the millisecond, not a UUID", Decorate<TimestampVersion>},
    {"split-rename", "a rename is a put, and then a delete", Decorate<SplitRename>},
});

}  // namespace

std::span<const Mutant> Mutants() { return kMutants; }

}  // namespace growler::sim
