#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "growler/dynamo.h"
#include "sim/log.h"

namespace growler::sim {

// How the program under test would talk about its items.
struct Vocabulary {
  // Names an item, given its key or the whole of it.
  std::function<std::string(const Item&)> name_item;
  // A short name for an attribute. An empty one leaves the attribute out of items and updates.
  std::function<std::string_view(std::string_view)> name_attribute;
};

// Puts the calls of one run into words. UUIDs become v1, v2 and so on, and file URLs f1, f2, in
// order of appearance, so that a reader can see which are equal.
class CallText {
 public:
  explicit CallText(Vocabulary vocabulary) : vocabulary_(std::move(vocabulary)) {}

  // "CALL -> REPLY", and then a line for each item if the call is a transaction on several.
  std::vector<std::string> Lines(const Call& call);

 private:
  class Expression;
  using Numbers = std::map<std::string, std::size_t, std::less<>>;

  std::vector<std::string> DynamoLines(const DynamoCall& call);
  std::vector<std::string> GetLines(const TransactGetItemsRequest& request,
                                    const TransactGetItemsResponse& response);
  std::string FileLine(const FileCall& call);

  std::string Arguments(const Request& request);
  std::string Arguments(const PutItemRequest& put);
  std::string Arguments(const UpdateItemRequest& update);
  std::string Arguments(const DeleteItemRequest& remove);
  std::string Arguments(const ConditionCheck& check);
  template <typename Write>
  std::string Condition(const Write& write);
  std::string Reply(const Result<Response>& reply);

  std::string Show(const std::optional<Item>& item);
  std::string Show(const Value& value);

  Vocabulary vocabulary_;
  Numbers uuids_;
  Numbers files_;
};

}  // namespace growler::sim
