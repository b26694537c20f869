// What mutants are made from.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sim/catalog/mutants.h"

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

// A commit is the catalog's only lone UpdateItem, and every other write is a transaction.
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

std::span<const Mutant> MutantsOfWrites();
std::span<const Mutant> MutantsOfReadsAndErrors();

}  // namespace growler::sim
