#include "core/discovery/sync/receiver.h"

#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/catalog/rest/exchange.h"
#include "core/codec/compression.h"
#include "core/codec/router.h"
#include "core/codec/url.h"
#include "core/discovery/hudi/hudi_records.h"
#include "core/discovery/hudi/hudi_timeline.h"
#include "core/discovery/sync/received.h"
#include "core/discovery/sync/table_stats.h"
#include "core/discovery/walk/detectors.h"

namespace growler::lake {
namespace {

using catalog::rest::kRequest;

// Both become part of a key, which may have 1,024.
constexpr std::size_t kMaxNameBytes = 900;
constexpr std::size_t kMaxInCall = 1000;

Status CheckPlainName(std::string_view what, std::string_view name) {
  if (!name.empty() && name.size() <= kMaxNameBytes && IsUtf8(name)) return {};
  return BadArgument("{} must be UTF-8 of 1 to {} bytes", what, kMaxNameBytes);
}

Status CheckCount(std::size_t count) {
  if (count <= kMaxInCall) return {};
  return BadArgument("A call may name {} tables or files", kMaxInCall);
}

Result<Json> KnownTable(Received& received, const std::string& id) {
  GROWLER_RETURN_IF_ERROR(CheckPlainName("A tableId", id));
  GROWLER_ASSIGN_OR_RETURN(Json table, received.Table(id));
  if (table.is_null()) return Fail(ErrorCode::kNoSuchTable, "Table {:?} is not initialized", id);
  return table;
}

struct ReceiverCall {
  const Receiver& receiver;
  Received& received;
  const Target& target;
  const Json& body;  // Null for a GET.
};

Result<Json> ListCheckpoints(const ReceiverCall& call) {
  Received& received = call.received;
  GROWLER_RETURN_IF_ERROR(CheckCount(call.target.query.size()));
  Json checkpoints = Json::array();
  for (const auto& parameter : call.target.query) {
    const std::string& id = parameter.second;
    if (parameter.first != "tableIds" || !CheckPlainName("", id)) continue;
    GROWLER_ASSIGN_OR_RETURN(const Json table, received.Table(id));
    if (table.is_null()) continue;
    GROWLER_ASSIGN_OR_RETURN(const Json saved, received.Record(id, kCheckpointRecord));
    checkpoints.push_back({{"tableId", id}, {"checkpoint", AsText(MemberOf(saved, "text"))}});
  }
  return Json{{"checkpoints", std::move(checkpoints)}};
}

Result<Json> DescriptionOf(const Json& table) {
  GROWLER_RETURN_IF_ERROR(CheckPlainName("A tableId", AsText(MemberOf(table, "tableId"))));
  const Json& stated = MemberOf(table, "tableFormat");
  GROWLER_ASSIGN_OR_RETURN(
      const TableFormat format,
      ParseTableFormat(stated.is_null() || stated.is_string() ? std::string(AsText(stated))
                                                              : stated.dump()));
  Json description{{"format", NameOf(format)}};
  for (const char* key : {"tableName", "tableType", "lakeName", "databaseName", "tableBasePath"})
    description[key] = AsText(MemberOf(table, key));
  return description;
}

Result<Json> InitializeTables(const ReceiverCall& call) {
  const Json& body = call.body;
  GROWLER_RETURN_IF_ERROR(CheckMember(body, kRequest, "tables", JsonKind::kArray));
  GROWLER_RETURN_IF_ERROR(CheckCount(body.at("tables").size()));
  Json answers = Json::array();
  for (const Json& table : body.at("tables")) {
    const std::string id(AsText(MemberOf(table, "tableId")));
    const Result<Json> description = DescriptionOf(table);
    if (description) GROWLER_RETURN_IF_ERROR(call.received.PutTable(id, *description));
    answers.push_back({{"tableId", id}, {"error", description ? "" : description.error().message}});
  }
  return Json{{"response", std::move(answers)}};
}

Result<Json> SaveCheckpoint(const ReceiverCall& call) {
  const std::string& id = call.target.segments.front();
  GROWLER_RETURN_IF_ERROR(KnownTable(call.received, id));
  GROWLER_ASSIGN_OR_RETURN(const std::string checkpoint, TextAt(call.body, kRequest, "checkpoint"));
  const std::int64_t now = call.receiver.context.env.Now().time_since_epoch().count();
  GROWLER_RETURN_IF_ERROR(
      call.received.PutRecord(id, kCheckpointRecord, {{"text", checkpoint}, {"time", now}}));
  return Json::object();
}

Result<Json> GiveUploadUrls(const ReceiverCall& call) {
  const std::string& id = call.target.segments.front();
  GROWLER_RETURN_IF_ERROR(KnownTable(call.received, id));
  GROWLER_ASSIGN_OR_RETURN(const auto names, TextsAt(call.body, kRequest, "commitInstants"));
  GROWLER_RETURN_IF_ERROR(CheckCount(names.size()));
  Json urls = Json::array();
  for (const std::string& name : names) {
    GROWLER_RETURN_IF_ERROR(CheckPlainName("A file's name", name));
    urls.push_back(call.receiver.url_for(id, name));
  }
  return Json{{"uploadUrls", std::move(urls)}};
}

constexpr auto kReceiverRoutes = std::to_array<Route<Result<Json> (*)(const ReceiverCall&)>>({
    {"GET", "checkpoints", ListCheckpoints},
    {"POST", "initialize-tables", InitializeTables},
    {"POST", "{id}/upload-urls", GiveUploadUrls},
    {"POST", "{id}/checkpoint", SaveCheckpoint},
});

Result<Json> AnswerCall(const Receiver& receiver, std::string_view method, std::string_view path,
                        std::string_view text) {
  GROWLER_ASSIGN_OR_RETURN(const Target target, Target::Parse(path));
  const auto* route = FindRoute(kReceiverRoutes, method, target);
  if (route == nullptr) return Fail(ErrorCode::kFileNotFound, "The receiver has no such route");
  Json body;
  if (method == "POST") {
    GROWLER_ASSIGN_OR_RETURN(body, ParseJson(text));
  }
  Received received(receiver.context);
  return route->answer({receiver, received, target, body});
}

// `parquet` is null unless the name is a Parquet file's.
Status ParseHudiFile(std::string_view name, std::string_view bytes, RowFormat* parquet,
                     std::vector<HudiRecord>& records) {
  if (parquet != nullptr) return ParseHudiHistory(bytes, *parquet, records);
  if (name.starts_with(kHudiArchivePrefix)) return ParseHudiArchive(bytes, records);
  const std::optional<InstantFile> file = ParseInstantFile(name);
  if (!file || !file->completed || !AffectsStats(file->action)) return {};
  GROWLER_ASSIGN_OR_RETURN(Json metadata, ParseHudiMetadata(bytes));
  records.push_back({std::string(file->time), std::string(file->action), std::move(metadata)});
  return {};
}

Status TakeHudiFile(const Receiver& receiver, const std::string& id, std::string_view name,
                    std::string_view bytes) {
  Received received(receiver.context);
  if (name == kHudiProperties) {
    const Json zone = ParseJavaProperties(bytes)["hoodie.table.timeline.timezone"];
    return received.PutRecord(id, kPropertiesRecord, {{"timezone", zone}});
  }
  RowFormat* parquet = nullptr;
  if (name.ends_with(".parquet")) {
    GROWLER_ASSIGN_OR_RETURN(parquet, receiver.parquet());
  }
  std::vector<HudiRecord> records;
  Status sound = ParseHudiFile(name, bytes, parquet, records);
  for (const HudiRecord& record : records) {
    const std::string key = fmt::format("{}.{}", record.time, record.action);
    Status kept = CheckPlainName("An instant", key);
    if (kept && ParseInstantFile(key)) kept = received.PutRecord(id, key, record.metadata);
    if (!kept && kept.error().code != ErrorCode::kInvalidArgument) return kept;
    if (!kept) sound = kept;
  }
  // A bad file must not hold up all that follow it, so the report names it instead. An archive
  // that has grown may have become whole.
  if (sound && !name.starts_with(kHudiArchivePrefix)) return {};
  return received.PutRecord(id, fmt::format("{}{}", kProblemRecord, name),
                            sound ? Json() : Json(sound.error().message));
}

Status TakeFile(const Receiver& receiver, const std::string& id, const std::string& name,
                std::string_view bytes) {
  Received received(receiver.context);
  GROWLER_ASSIGN_OR_RETURN(const Json table, KnownTable(received, id));
  std::string plain;
  if (HasGzipMark(bytes)) {
    GROWLER_ASSIGN_OR_RETURN(plain, Gunzip(bytes));
    bytes = plain;
  }
  if (MemberOf(table, "format") == NameOf(TableFormat::kHudi))
    return TakeHudiFile(receiver, id, LastSegmentOf(name), bytes);
  const Result<Json> summary = SummarizeIceberg(bytes);
  if (!summary) return BadArgument("Cannot use {}: {}", name, summary.error().message);
  return received.PutRecord(id, kIcebergRecord, *summary);
}

}  // namespace

HttpResponse Receiver::Answer(std::string_view method, std::string_view path,
                              std::string_view body) const {
  const Result<Json> answer = AnswerCall(*this, method, path, body);
  return answer ? catalog::rest::Ok(*answer) : catalog::rest::Refusal(answer.error());
}

HttpResponse Receiver::Take(const std::string& id, const std::string& name,
                            std::string_view bytes) const {
  const Status taken = TakeFile(*this, id, name, bytes);
  return taken ? HttpResponse() : catalog::rest::Refusal(taken.error());
}

}  // namespace growler::lake
