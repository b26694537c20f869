#include "tools/diff/answer.h"

#include <algorithm>
#include <cctype>
#include <utility>

#include "core/base/check.h"

namespace growler::diff {
namespace {

// Far more than the few dozen items of a table need.
constexpr int kMostRounds = 200;
constexpr std::int64_t kMostSegments = 16;
// Not DynamoDB's: where a joined reply tells of a rule that one of its pages broke.
constexpr const char* kBrokenRule = "BrokenRule";

std::int64_t NumberIn(const Json& object, const char* name) {
  const Json& member = Member(object, name);
  // No sum of these overflows, and no count that is far too large wraps round to a true one.
  constexpr double kLargest = 0x1p40;
  if (!member.is_number_integer()) return 0;
  return static_cast<std::int64_t>(std::clamp(member.get<double>(), -kLargest, kLargest));
}

void Append(Json& list, const Json& more) {
  if (list.is_null()) list = Json::array();
  for (const Json& element : more) list.push_back(element);
}

void AddPage(Json& all, const Json& page, const Json& request) {
  for (const char* count : {"Count", "ScannedCount"}) {
    if (page.contains(count)) all[count] = NumberIn(all, count) + NumberIn(page, count);
  }
  if (page.contains("Items")) Append(all["Items"], page["Items"]);
  const std::int64_t read = std::max(NumberIn(page, "Count"), NumberIn(page, "ScannedCount"));
  if (request.contains("Limit") && read > NumberIn(request, "Limit"))
    all[kBrokenRule] = "a page read more items than Limit";
}

Result<Reply> AskForPages(Endpoint& endpoint, Call call) {
  const std::int64_t total = NumberIn(call.body, "TotalSegments");
  const std::int64_t segments =
      Member(call.body, "Segment") == 0 && total <= kMostSegments ? total : 1;
  Reply all{.body = Json::object()};
  std::int64_t segment = 0;
  for (int round = 0; round < kMostRounds; ++round) {
    GROWLER_ASSIGN_OR_RETURN(Reply page, endpoint.Send(call));
    if (!page.error.empty()) return page;
    AddPage(all.body, page.body, call.body);
    if (const Json& last = Member(page.body, "LastEvaluatedKey"); !last.empty()) {
      call.body["ExclusiveStartKey"] = last;
    } else if (++segment < segments) {
      call.body.erase("ExclusiveStartKey");
      call.body["Segment"] = segment;
    } else {
      return all;
    }
  }
  return Reply{.body = Json::object({{kBrokenRule, "the pages never end"}})};
}

Result<Reply> AskForBatch(Endpoint& endpoint, Call call) {
  const char* rest = call.operation == "BatchGetItem" ? "UnprocessedKeys" : "UnprocessedItems";
  Reply all{.body = Json::object()};
  for (int round = 0; round < kMostRounds; ++round) {
    GROWLER_ASSIGN_OR_RETURN(Reply part, endpoint.Send(call));
    if (!part.error.empty()) return part;
    for (const auto& table : Member(part.body, "Responses").items()) {
      if (!table.value().empty()) Append(all.body["Responses"][table.key()], table.value());
    }
    const Json& unprocessed = Member(part.body, rest);
    if (unprocessed.empty()) return all;
    // The names come from the endpoint, and must not lead to a table of another.
    for (const auto& table : unprocessed.items()) {
      if (Member(call.body, "RequestItems").contains(table.key())) continue;
      return Reply{.body = Json::object({{kBrokenRule, "an unprocessed table was not asked for"}})};
    }
    call.body["RequestItems"] = unprocessed;
  }
  return Reply{.body = Json::object({{kBrokenRule, "the batch never ends"}})};
}

Json Sorted(Json list) {
  if (!list.is_array()) return list;
  std::vector<std::string> texts;
  for (const Json& element : list) texts.push_back(Dump(element));
  std::ranges::sort(texts);
  return texts;
}

Json Picked(const Json& object, const std::vector<std::string>& names) {
  Json part = Json::object();
  for (const std::string& name : names) {
    if (const Json& member = Member(object, name); !member.is_null()) part[name] = member;
  }
  return part;
}

Json EachPicked(const Json& list, const std::vector<std::string>& names) {
  Json parts = Json::array();
  for (const Json& element : list) parts.push_back(Picked(element, names));
  return parts;
}

Json ShapeOf(const Json& table) {
  Json shape = Picked(table, {"KeySchema"});
  for (const char* kind : {"GlobalSecondaryIndexes", "LocalSecondaryIndexes"}) {
    for (const Json& index : Member(table, kind)) {
      const Json& projection = Member(index, "Projection");
      shape[kind][TextOf(index, "IndexName")] =
          Json::array({Member(index, "KeySchema"), Member(projection, "ProjectionType"),
                       Sorted(Member(projection, "NonKeyAttributes"))});
    }
  }
  return shape;
}

// What must be equal, by the name under which a difference is reported.
std::vector<std::pair<std::string, Json>> FactsOf(const Call& call, const Json& body,
                                                  const Strictness& strictness) {
  Json responses = Member(body, "Responses");
  if (call.operation == "BatchGetItem") {
    for (Json& items : responses) items = Sorted(items);
  } else {
    responses = EachPicked(responses, {"Item"});
  }
  const Json& attributes = Member(body, "Attributes");
  return {
      {"paging", Member(body, kBrokenRule)},
      {"Item", Member(body, "Item")},
      {"Attributes", attributes.empty() ? Json() : attributes},
      {"Responses", responses},
      {"Count", Member(body, "Count")},
      {"Items", Sorted(Member(body, "Items"))},
      {"the order of Items", EachPicked(Member(body, "Items"), strictness.sort_keys)},
      {"ScannedCount", Member(body, "ScannedCount")},
      {"CancellationReasons", EachPicked(Member(body, "CancellationReasons"), {"Code", "Item"})},
      {"keys or indexes", ShapeOf(Member(body, "Table"))},
  };
}

bool FailsOnlyConditions(const Reply& reply) {
  const Json& reasons = Member(reply.body, "CancellationReasons");
  const auto is_condition = [](const Json& reason) {
    return TextOf(reason, "Code") == "None" || TextOf(reason, "Code") == "ConditionalCheckFailed";
  };
  return reply.error == "ConditionalCheckFailedException" ||
         (!reasons.empty() && std::all_of(reasons.begin(), reasons.end(), is_condition));
}

// AWS does not say which comes first for a request that is invalid and whose condition is false.
// A check that one side lacks still shows when the condition holds.
bool MayHaveTwoFaults(const Reply& one, const Reply& other) {
  return one.error == "ValidationException" && FailsOnlyConditions(other);
}

std::string NameOfOutcome(const Reply& reply) {
  return reply.error.empty() ? "success" : reply.error;
}

}  // namespace

Result<Reply> Ask(Endpoint& endpoint, const Call& call) {
  if (call.operation == "Query" || call.operation == "Scan") return AskForPages(endpoint, call);
  return call.operation.starts_with("Batch") ? AskForBatch(endpoint, call) : endpoint.Send(call);
}

std::string OutcomeOf(const Reply& reply) {
  std::string message = reply.Message();
  // The headings, which name the parameter or count the faults.
  for (const std::string_view heading : {"Expression: ", "invalid: ", "detected: ", "value: "}) {
    if (const auto at = message.find(heading); at != std::string::npos)
      message.erase(0, at + heading.size());
  }
  if (const auto at = message.find("constraint: "); at != std::string::npos) message.erase(0, at);
  message = message.substr(0, std::min(message.find_first_of(";[{(#"), message.find(" for key")));
  message = message.substr(0, message.find(':', std::string_view("constraint: ").size()));
  std::erase_if(message, [](unsigned char c) { return std::isalpha(c) == 0; });
  return NameOfOutcome(reply) + " " + message;
}

Json Canonical(Json json, bool by_value) {
  if (!json.is_structured()) return json;
  const auto respell = [](Json& number) {
    if (!number.is_string()) return;
    if (const auto parsed = Decimal::Parse(number.get<std::string>())) number = parsed->ToString();
  };
  for (const auto& member : json.items()) {
    const std::string& tag = member.key();
    Json& value = member.value();
    value = Canonical(std::move(value), by_value);
    if (by_value && (tag == "N" || tag == "NS")) std::for_each(value.begin(), value.end(), respell);
    if (value.is_array() && (tag == "SS" || tag == "NS" || tag == "BS")) value = Sorted(value);
  }
  return json;
}

std::optional<Difference> Differ(const Call& call, const Reply& ours, const Reply& theirs,
                                 const Strictness& strictness) {
  if (MayHaveTwoFaults(ours, theirs) || MayHaveTwoFaults(theirs, ours)) return std::nullopt;
  if (ours.error != theirs.error) {
    return Difference{fmt::format("{} gets {} from Growler and {} from the endpoint",
                                  call.operation, NameOfOutcome(ours), NameOfOutcome(theirs)),
                      OutcomeOf(ours) + ", " + OutcomeOf(theirs) +
                          (theirs.Message().empty() && ours.error.empty() ? call.operation : "")};
  }
  for (const bool by_value : {true, false}) {
    const auto our_facts = FactsOf(call, Canonical(ours.body, by_value), strictness);
    const auto their_facts = FactsOf(call, Canonical(theirs.body, by_value), strictness);
    const auto differing = std::ranges::mismatch(our_facts, their_facts).in1;
    if (differing == our_facts.end()) continue;
    const std::string aspect = by_value ? differing->first : "the spelling of a number";
    return Difference{fmt::format("the answers to {} differ in {}", call.operation, aspect),
                      by_value ? call.operation + " " + aspect : aspect};
  }
  if (!strictness.messages || ours.Message() == theirs.Message()) return std::nullopt;
  return Difference{fmt::format("the answers to {} differ in their message", call.operation),
                    "message " + OutcomeOf(ours)};
}

}  // namespace growler::diff
