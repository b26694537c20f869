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
#include "sim/runtime/log.h"

namespace growler::sim {

// How the program under test would talk about its items.
struct Vocabulary {
  // Names an item of a table, given its key or the whole of it.
  std::function<std::string(std::string_view table, const Item&)> name_item;
  // A short name for an attribute. An empty one leaves the attribute out of items and updates.
  std::function<std::string_view(std::string_view)> name_attribute;
  bool number_files = false;  // Whether URLs become f1, f2 and so on.
  bool number_uuids = true;
  bool name_found_items = false;  // Whether each item of a page comes after its name.
};

// For any program: an item is its table and its key, as in jobs["j1"]. The detailed log must
// outlive it.
Vocabulary PlainVocabulary(const DetailedLog& details);

// A request or a part of one, and its answer if it has its own.
struct CallLine {
  std::string request;
  std::string reply;
};

// Puts the calls of one run into words. UUIDs become v1, v2 and so on, in order of appearance, so
// that a reader can see which are equal.
class CallText {
 public:
  explicit CallText(Vocabulary vocabulary) : vocabulary_(std::move(vocabulary)) {}

  // The call, and then each of its parts if it has several.
  std::vector<CallLine> Describe(const Call& call);
  [[nodiscard]] std::string Name(std::string_view table, const Item& item) const {
    return vocabulary_.name_item(table, item);
  }
  std::string Show(const Item& item);

 private:
  class Expression;
  using Numbers = std::map<std::string, std::size_t, std::less<>>;

  std::vector<CallLine> DescribeRequest(const DynamoCall& call);
  CallLine DescribeFile(const FileCall& call);
  std::vector<CallLine> Parts(const Request& request);

  std::string Arguments(const Request& request);
  std::string Arguments(const PutItemRequest& put);
  std::string Arguments(const UpdateItemRequest& update);
  std::string Arguments(const DeleteItemRequest& remove);
  std::string Arguments(const ConditionCheck& check);
  std::string Arguments(const Statement& statement);
  template <typename Typed>
  std::string Clause(std::string_view word, const std::optional<std::string>& text,
                     const Typed& request);
  std::string Reply(const Request& request, const Result<Response>& reply);
  std::string Listed(std::string_view table, const std::vector<Item>& items);

  std::string ShowFound(const GetItemResponse& get);
  std::string ShowResult(const StatementResult& result);
  std::string ShowValue(const Value& value);

  Vocabulary vocabulary_;
  Numbers uuids_;
  Numbers files_;
};

}  // namespace growler::sim
