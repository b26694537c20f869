#include "core/discovery/sync/receiver_client.h"

#include <algorithm>
#include <cmath>

#include "core/base/retry.h"
#include "core/codec/json.h"
#include "core/codec/url.h"

namespace growler::lake {
namespace {

const char* WireNameOf(Timeline timeline) {
  return timeline == Timeline::kActive ? "COMMIT_TIMELINE_TYPE_ACTIVE"
                                       : "COMMIT_TIMELINE_TYPE_ARCHIVED";
}

Json NamesOf(std::span<const UploadFile> files) {
  Json names = Json::array();
  for (const UploadFile& file : files) names.push_back(file.name);
  return names;
}

Result<Json> ListIn(const Result<std::string>& body, const char* key) {
  if (!body) return Failure(body.error());
  const Result<Json> json = ParseJson(*body);
  if (json && json->is_object()) return MemberOf(*json, key);
  return Fail(ErrorCode::kRefused, "The receiver's answer is not a JSON object");
}

}  // namespace

Checkpoint Checkpoint::Parse(std::string_view text) {
  const Json json = ParseJson(text).value_or(Json());
  const auto count = [&](const char* key) {
    return std::clamp<std::int64_t>(AsInteger(MemberOf(json, key)).value_or(0), 0, INT32_MAX);
  };
  constexpr double kLatestSecond = 1e12;
  const Json& time = MemberOf(json, "checkpointTimestamp");
  const double seconds = time.is_number() ? time.get<double>() : 0;
  return {count("batchId"),
          std::abs(seconds) < kLatestSecond ? std::llround(seconds * 1000) : 0,
          std::string(AsText(MemberOf(json, "lastUploadedFile"))),
          std::string(AsText(MemberOf(json, "firstIncompleteCommitFile"))),
          MemberOf(json, "archivedCommitsProcessed") == true,
          count("lastArchivedManifestVersion")};
}

std::string Checkpoint::ToJson() const {
  return Dump({{"batchId", batch},
               {"checkpointTimestamp", static_cast<double>(modified) / 1000},
               {"lastUploadedFile", last_file},
               {"firstIncompleteCommitFile", first_incomplete},
               {"archivedCommitsProcessed", archive_sent},
               {"lastArchivedManifestVersion", archive_version}});
}

template <typename Send>
Result<std::string> ReceiverClient::SendWithRetries(std::string_view what, const Send& send) {
  constexpr std::size_t kMaxShownBytes = 500;
  for (Backoff backoff(env_, {.max_tries = 3, .first_ceiling = Duration(400)});;) {
    Result<HttpResponse> reply = send();
    if (reply && reply->status / 100 == 2) return std::move(reply->body);
    const bool retryable = reply ? IsRetryableStatus(reply->status) : IsRetryable(reply.error());
    if (retryable && backoff.Wait()) continue;
    if (!reply) return Failure(reply.error());
    const Json json = ParseJson(reply->body).value_or(Json());
    const std::string_view cause = AsText(MemberOf(MemberOf(json, "error"), "message"));
    return Fail(ErrorCode::kRefused, "The receiver answered {} with HTTP {}: {}", what,
                reply->status, (cause.empty() ? reply->body : cause).substr(0, kMaxShownBytes));
  }
}

Result<std::map<std::string, Checkpoint>> ReceiverClient::Checkpoints(
    std::span<const SyncedTable> tables) {
  std::string path = "checkpoints";
  for (const SyncedTable& table : tables) {
    path +=
        fmt::format("{}tableIds={}", &table == tables.data() ? '?' : '&', PercentEncode(table.id));
  }
  const auto reply = SendWithRetries("checkpoints", [&] { return transport_.Call(path, ""); });
  GROWLER_ASSIGN_OR_RETURN(const Json list, ListIn(reply, "checkpoints"));
  std::map<std::string, Checkpoint> checkpoints;
  for (const Json& entry : list) {
    checkpoints[std::string(AsText(MemberOf(entry, "tableId")))] =
        Checkpoint::Parse(AsText(MemberOf(entry, "checkpoint")));
  }
  return checkpoints;
}

Status ReceiverClient::Initialize(const SyncedTable& table, std::string_view name,
                                  std::string_view type) {
  Json described{{"tableId", table.id},
                 {"tableName", name},
                 {"tableType", type},
                 {"lakeName", table.lake},
                 {"databaseName", table.database},
                 {"tableBasePath", table.url}};
  // A receiver from before Iceberg knows no such member.
  if (table.format == TableFormat::kIceberg) described["tableFormat"] = "TABLE_FORMAT_ICEBERG";
  const std::string body = Dump({{"tables", Json::array({described})}});
  const auto reply = SendWithRetries("initialize-tables",
                                     [&] { return transport_.Call("initialize-tables", body); });
  GROWLER_ASSIGN_OR_RETURN(const Json answers, ListIn(reply, "response"));
  for (const Json& answer : answers) {
    const std::string_view error = AsText(MemberOf(answer, "error"));
    if (error.find_first_not_of(' ') == std::string_view::npos) continue;
    return Fail(ErrorCode::kRefused, "The receiver refused the table: {}", error);
  }
  return {};
}

Status ReceiverClient::Upload(const std::string& id, Timeline timeline,
                              std::span<const UploadFile> files, Folders& folders) {
  const std::string path = PercentEncode(id) + "/upload-urls";
  const std::string body = Dump({{"tableId", id},
                                 {"commitTimelineType", WireNameOf(timeline)},
                                 {"commitInstants", NamesOf(files)}});
  const auto reply = SendWithRetries("upload-urls", [&] { return transport_.Call(path, body); });
  GROWLER_ASSIGN_OR_RETURN(const Json urls, ListIn(reply, "uploadUrls"));
  if (!urls.is_array() || urls.size() != files.size()) {
    return Fail(ErrorCode::kRefused, "The receiver gave {} URLs for {} files", urls.size(),
                files.size());
  }
  for (std::size_t i = 0; i < files.size(); ++i) {
    GROWLER_ASSIGN_OR_RETURN(const std::string bytes, folders.Read(files[i].url));
    const std::string url(AsText(urls[i]));
    GROWLER_RETURN_IF_ERROR(
        SendWithRetries(files[i].name, [&] { return transport_.Put(url, bytes); }));
  }
  return {};
}

Status ReceiverClient::Save(const std::string& id, Timeline timeline,
                            std::span<const UploadFile> files, Checkpoint& checkpoint) {
  ++checkpoint.batch;
  Json uploaded = Json::array();
  for (const UploadFile& file : files)
    uploaded.push_back({{"name", file.name}, {"lastModifiedAt", file.modified}});
  const std::string path = PercentEncode(id) + "/checkpoint";
  const std::string body = Dump({{"tableId", id},
                                 {"commitTimelineType", WireNameOf(timeline)},
                                 {"checkpoint", checkpoint.ToJson()},
                                 {"filesUploaded", NamesOf(files)},
                                 {"uploadedFiles", std::move(uploaded)}});
  GROWLER_RETURN_IF_ERROR(
      SendWithRetries("checkpoint", [&] { return transport_.Call(path, body); }));
  return {};
}

}  // namespace growler::lake
