// Calls with the parameters that expressions replaced.
#include <map>
#include <string>

#include "core/wire/wire.h"
#include "tools/diff/placeholders.h"
#include "tools/diff/random_expressions.h"
#include "tools/diff/variations.h"

namespace growler::diff {
namespace {

Json LegacyComparison(const Condition& test) {
  const std::map<std::string, std::string> operators = {{"=", "EQ"},
                                                        {"<", "LT"},
                                                        {"<=", "LE"},
                                                        {">", "GT"},
                                                        {">=", "GE"},
                                                        {"BETWEEN", "BETWEEN"},
                                                        {"begins_with", "BEGINS_WITH"}};
  Json comparison = Json::object({{"ComparisonOperator", operators.at(test.word)}});
  for (std::size_t i = 1; i < test.operands.size(); ++i)
    comparison["AttributeValueList"].push_back(JsonOf(test.operands[i].literal));
  return comparison;
}

class RandomLegacy {
 public:
  explicit RandomLegacy(Choices& choose) : choose_(choose), random_(choose) {}

  void AddConditions(Json& body, const std::string& parameter) {
    for (const Place& place : Attributes()) {
      body[parameter][AttributeOf(place.path)] = parameter == "Expected" && choose_.OneIn(3)
                                                     ? AnyExpectation(place)
                                                     : AnyComparison(place);
    }
    if (body[parameter].size() > 1 && choose_.OneIn(2))
      body["ConditionalOperator"] = choose_.Among({"AND", "OR"});
  }

  void AddUpdates(Json& body) {
    for (const Place& place : Attributes()) {
      Json& update = body["AttributeUpdates"][AttributeOf(place.path)];
      const std::string action = choose_.Among({"", "PUT", "ADD", "DELETE"});
      if (!action.empty()) update["Action"] = action;
      if (action != "DELETE" || choose_.OneIn(3)) update["Value"] = AnyValue(place.type);
    }
  }

  void AddProjection(Json& body) {
    for (const Place& place : Attributes())
      body["AttributesToGet"].push_back(AttributeOf(place.path));
  }

 private:
  std::vector<Place> Attributes() {
    std::vector<Place> places = Places();
    std::erase_if(places, [](const Place& place) { return place.path.size() > 1; });
    return random_.SeparatePlaces(places, 2);
  }

  Json AnyValue(Type type) { return JsonOf(random_.ValueOf(type)); }

  Json AnyExpectation(const Place& place) {
    if (choose_.OneIn(2)) return Json::object({{"Exists", false}});
    return Json::object({{"Value", AnyValue(place.type)}});
  }

  Json AnyComparison(const Place& place) {
    if (IsScalar(place.type) && choose_.OneIn(2))
      return LegacyComparison(random_.RangeTest(Stored(place.path), place.type));
    const std::string word =
        choose_.Among({"EQ", "NE", "IN", "NULL", "NOT_NULL", "CONTAINS", "NOT_CONTAINS"});
    Json comparison = Json::object({{"ComparisonOperator", word}});
    if (word.ends_with("NULL")) return comparison;
    Type type = place.type;
    if (word != "EQ" && word != "NE" && !IsScalar(type))
      type = type == Type::kStringSet ? Type::kString : Type::kNumber;
    for (int i = word == "IN" ? 2 : 1; i > 0; --i)
      comparison["AttributeValueList"].push_back(AnyValue(type));
    return comparison;
  }

  Choices& choose_;
  RandomExpressions random_;
};

}  // namespace

Json JsonOf(const Value& value) {
  return Json::parse(wire::EncodeItemJson(Item{{"value", value}}))["value"];
}

void UseLegacyParameters(Call& call, const Step& step, Choices& choose) {
  Json& body = call.body;
  if (!body.contains("TableName")) return;
  for (const char* kind : {"Condition", "Update", "Projection", "Filter", "KeyCondition"})
    body.erase(std::string(kind) + "Expression");
  DropUnusedPlaceholders(body);

  RandomLegacy random(choose);
  if (call.operation == "GetItem") random.AddProjection(body);
  if (call.operation == "UpdateItem") random.AddUpdates(body);
  if (std::holds_alternative<Write>(step) && choose.OneIn(2))
    random.AddConditions(body, "Expected");
  const Read* read = std::get_if<Read>(&step);
  if (read == nullptr) return;
  if (read->key_condition) {
    for (const Condition& part : read->key_condition->parts)
      body["KeyConditions"][AttributeOf(part.operands[0].path)] = LegacyComparison(part);
  }
  if (read->index) return;  // It may lack the attributes.
  random.AddConditions(body, call.operation + "Filter");
  if (!read->select.is_set() && choose.OneIn(3)) random.AddProjection(body);
}

}  // namespace growler::diff
