#include "sim/workloads/catalog/rest_client.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "sim/actors/fiber_actor.h"
#include "sim/workloads/catalog/marks.h"

namespace growler::sim {
namespace {

constexpr std::string_view kTransactionPath = "/v1/transactions/commit";

// Names and marks are the simulator's own, and need no escapes.
constexpr std::string_view kOneColumn = R"({"type":"struct","schema-id":0,"fields":[)"
                                        R"({"id":1,"name":"id","type":"long","required":false}]})";

std::string_view LastLevel(std::string_view name) { return name.substr(name.rfind('.') + 1); }

std::string Separated(std::string_view name, std::string_view separator) {
  std::string text;
  for (const char letter : name) text += letter == '.' ? separator : std::string_view(&letter, 1);
  return text;
}

std::string FolderPath(std::string_view parent, std::string_view kind) {
  return fmt::format("/v1/namespaces/{}/{}", Separated(parent, "%1F"), kind);
}

std::string EntryPath(std::string_view name, std::string_view kind) {
  return fmt::format("{}/{}", FolderPath(ParentOf(name), kind), LastLevel(name));
}

std::string IdentifierJson(std::string_view name) {
  return fmt::format(R"({{"namespace":["{}"],"name":"{}"}})", Separated(ParentOf(name), R"(",")"),
                     LastLevel(name));
}

std::string MarkUpdate(std::string_view mark) {
  return fmt::format(R"({{"action":"set-properties","updates":{{"{}":"1"}}}})", PropertyFor(mark));
}

std::string TransactionJson(std::string_view first, std::string_view second) {
  return fmt::format(R"({{"table-changes":[{},{}]}})", first, second);
}

std::optional<Outcome> OutcomeOfRefusal(const HttpResponse& reply) {
  using enum ErrorCode;
  const auto error = nlohmann::json::parse(reply.body).at("error");
  const auto type = error.at("type").get<std::string>();
  if (type == NameOf(kOutcomeUnknown)) return std::nullopt;
  // Only the message tells a commit that lost every race from one whose requirement failed.
  if (error.at("message").get<std::string>().starts_with("Nothing was")) {
    return Outcome{.error = kTransactionConflict};
  }
  for (const ErrorCode code :
       {kNoSuchNamespace, kNoSuchTable, kNoSuchView, kAlreadyExists, kCommitFailed}) {
    if (type == NameOf(code)) return Outcome{.error = code};
  }
  return Outcome{.error = kRefused};
}

std::vector<std::string> NamesListed(std::string_view parent, const std::string& body) {
  const auto listed = nlohmann::json::parse(body).at("identifiers");
  std::vector<std::string> names;
  names.reserve(listed.size());
  for (const auto& entry : listed) {
    names.push_back(fmt::format("{}.{}", parent, entry.at("name").get<std::string>()));
  }
  return names;
}

}  // namespace

std::vector<Operation> PreludeOf(const Operation& operation) {
  const auto& [verb, name, argument] = operation;
  switch (verb) {
    case Verb::kAppend:
      return {{Verb::kLoadTable, name}};
    case Verb::kAppendToBoth:
    case Verb::kGuardedAppend:
      return {{Verb::kLoadTable, name}, {Verb::kLoadTable, argument}};
    case Verb::kCreateStaged:
      return {{Verb::kStage, name}};
    case Verb::kCreateBoth:
      return {{Verb::kStage, name}, {Verb::kStage, argument}};
    case Verb::kOverwrite:
      return {{Verb::kLoadTable, argument}};
    case Verb::kReplaceView:
      return {{Verb::kLoadView, name}};
    default:
      return {};
  }
}

std::optional<Outcome> RestClient::Send(const CatalogEvent& event) {
  const auto& [verb, name, argument] = event.operation;
  const HttpResponse reply = IsOnViews(verb) ? AskAboutView(event) : AskAboutTable(event);
  if (reply.status >= 300) return OutcomeOfRefusal(reply);
  if (verb == Verb::kListViews) return Outcome{.values = NamesListed(name, reply.body)};
  if (verb != Verb::kLoadTable && verb != Verb::kLoadView && verb != Verb::kStage) return Outcome{};
  return Outcome{.values = Remember(name, reply.body)};
}

HttpResponse RestClient::Ask(std::string_view method, std::string_view target,
                             std::string_view body) {
  return catalog::rest::Answer({actor_.dynamo(), actor_.files(), actor_.env(), options_, &cache_},
                               {}, {std::string(method), std::string(target), std::string(body)});
}

HttpResponse RestClient::AskAboutTable(const CatalogEvent& event) {
  const auto& [verb, name, argument] = event.operation;
  const std::string path = EntryPath(name, "tables");
  switch (verb) {
    case Verb::kAppend:
      return Ask("POST", path, Append(name, event.mark));
    case Verb::kSetProperty:
      return Ask("POST", path,
                 fmt::format(R"({{"requirements":[],"updates":[{}]}})", MarkUpdate(event.mark)));
    case Verb::kStage:
      return Ask("POST", FolderPath(ParentOf(name), "tables"),
                 fmt::format(R"({{"name":"{}","schema":{},"stage-create":true}})", LastLevel(name),
                             kOneColumn));
    case Verb::kCreateStaged:
      return Ask("POST", path, Creation(name, event.mark));
    case Verb::kAppendToBoth:
    case Verb::kGuardedAppend: {
      // Each reads the clock, so their order must not be left to the compiler.
      const std::string first = Append(name, event.mark);
      const std::string second = Append(argument, WritesBoth(verb) ? SecondMark(event.mark) : "");
      return Ask("POST", kTransactionPath, TransactionJson(first, second));
    }
    case Verb::kCreateBoth:
      return Ask(
          "POST", kTransactionPath,
          TransactionJson(Creation(name, event.mark), Creation(argument, SecondMark(event.mark))));
    case Verb::kOverwrite:
      return Ask("POST", FolderPath(ParentOf(name), "register"),
                 fmt::format(R"({{"name":"{}","metadata-location":"{}","overwrite":true}})",
                             LastLevel(name), bases_[argument].file));
    default:
      return Ask("GET", path);
  }
}

HttpResponse RestClient::AskAboutView(const CatalogEvent& event) {
  const auto& [verb, name, argument] = event.operation;
  const std::string path = EntryPath(name, "views");
  switch (verb) {
    case Verb::kCreateView:  // Not gzipped, so that the inspector can read the marks.
      return Ask("POST", FolderPath(ParentOf(name), "views"),
                 fmt::format(R"({{"name":"{}","schema":{},"view-version":{},"properties":)"
                             R"({{"{}":"1","write.metadata.compression-codec":"none"}}}})",
                             LastLevel(name), kOneColumn, ViewVersion(event.mark),
                             PropertyFor(event.mark)));
    case Verb::kListViews:
      return Ask("GET", FolderPath(name, "views"));
    case Verb::kReplaceView:
      return Ask(
          "POST", path,
          fmt::format(R"({{"requirements":[{{"type":"assert-view-uuid","uuid":"{}"}}],)"
                      R"("updates":[{{"action":"add-view-version","view-version":{}}},)"
                      R"({{"action":"set-current-view-version","view-version-id":-1}},{}]}})",
                      bases_[name].uuid, ViewVersion(event.mark), MarkUpdate(event.mark)));
    case Verb::kRenameView:
      return Ask("POST", "/v1/views/rename",
                 fmt::format(R"({{"source":{},"destination":{}}})", IdentifierJson(name),
                             IdentifierJson(argument)));
    default:
      return Ask(verb == Verb::kDropView ? "DELETE" : "GET", path);
  }
}

std::vector<std::string> RestClient::Remember(const std::string& name, const std::string& body) {
  const auto reply = nlohmann::json::parse(body);
  const auto& metadata = reply.at("metadata");
  Base& base =
      bases_[name] = {.uuid = metadata.value("table-uuid", metadata.value("view-uuid", "")),
                      .location = metadata.value("location", ""),
                      .file = reply.value("metadata-location", ""),
                      .sequence_number = metadata.value("last-sequence-number", std::int64_t{0})};
  if (const auto id = metadata.value("current-snapshot-id", std::int64_t{-1}); id != -1) {
    base.snapshot = id;
  }
  const Marks marks = MarksInJson(body);
  return {marks.begin(), marks.end()};
}

std::string RestClient::Append(const std::string& table, std::string_view mark) {
  const Base& base = bases_[table];
  const std::string parent = base.snapshot ? std::to_string(*base.snapshot) : "null";
  std::string updates;
  if (!mark.empty()) {
    updates = fmt::format(
        R"({{"action":"add-snapshot","snapshot":{{"snapshot-id":{0},{1}"sequence-number":{2},)"
        R"("timestamp-ms":{3},"manifest-list":"{4}/metadata/snap-{0}.avro",)"
        R"("summary":{{"operation":"append"}},"schema-id":0}}}},)"
        R"({{"action":"set-snapshot-ref","ref-name":"main","type":"branch","snapshot-id":{0}}},{5})",
        HashOfName(mark) / 2, base.snapshot ? R"("parent-snapshot-id":)" + parent + ',' : "",
        base.sequence_number + 1, actor_.env().Now().time_since_epoch().count(), base.location,
        MarkUpdate(mark));
  }
  return fmt::format(
      R"({{"identifier":{},"requirements":[{{"type":"assert-table-uuid","uuid":"{}"}},)"
      R"({{"type":"assert-ref-snapshot-id","ref":"main","snapshot-id":{}}}],"updates":[{}]}})",
      IdentifierJson(table), base.uuid, parent, updates);
}

std::string RestClient::Creation(const std::string& table, std::string_view mark) {
  const Base& base = bases_[table];
  return fmt::format(
      R"({{"identifier":{},"requirements":[{{"type":"assert-create"}}],"updates":[)"
      R"({{"action":"assign-uuid","uuid":"{}"}},)"
      R"({{"action":"upgrade-format-version","format-version":2}},)"
      R"({{"action":"add-schema","schema":{}}},{{"action":"set-current-schema","schema-id":-1}},)"
      R"({{"action":"add-spec","spec":{{"spec-id":0,"fields":[]}}}},)"
      R"({{"action":"set-default-spec","spec-id":-1}},)"
      R"({{"action":"add-sort-order","sort-order":{{"order-id":0,"fields":[]}}}},)"
      R"({{"action":"set-default-sort-order","sort-order-id":-1}},)"
      R"({{"action":"set-location","location":"{}"}},{}]}})",
      IdentifierJson(table), base.uuid, kOneColumn, base.location, MarkUpdate(mark));
}

std::string RestClient::ViewVersion(std::string_view mark) {
  return fmt::format(
      R"({{"version-id":1,"timestamp-ms":{},"schema-id":0,"summary":{{}},"default-namespace":[],)"
      R"("representations":[{{"type":"sql","dialect":"spark","sql":"SELECT id FROM {}"}}]}})",
      actor_.env().Now().time_since_epoch().count(), mark);
}

}  // namespace growler::sim
