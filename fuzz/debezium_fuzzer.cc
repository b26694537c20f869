// An input is a feed: a JSON array of events, or else lines. Whatever ingest takes of it, the
// changelog must add up to the number of rows, and a second run must add nothing.

#include "core/base/check.h"
#include "core/codec/json.h"
#include "fuzz/support/target.h"
#include "growler/database.h"
#include "sim/workloads/lake/lake_client.h"
#include "store/memory/memory_files.h"
#include "store/seeded_env.h"

namespace growler::fuzz {
namespace {

std::string LinesOf(std::string_view input) {
  const Json events = ParseJson(input).value_or(Json());
  if (!events.is_array()) return std::string(input);
  std::string lines;
  for (const Json& event : events) lines += Dump(event) + '\n';
  return lines;
}

}  // namespace

void Try(std::string_view input) {
  SeededEnv env(1);
  Database database = Database::Open({.env = &env}).value();
  MemoryFiles files;
  sim::LakeClient client(database, files, env);
  const bool is_odd = input.size() % 2 == 1;
  const lake::IngestOptions options{{.key = {"id"}, .shards = is_odd, .buckets = 2},
                                    {.changes = 3}};
  const std::string lines = LinesOf(input);
  const Status first = client.Ingest(lines, options);
  if (!first && first.error().code != ErrorCode::kInvalidArgument)
    Report("failure", first.error().message);
  const Result<std::vector<std::string>> rows = client.LiveRows();
  if (!rows && (rows.error().code == ErrorCode::kResourceNotFound ||
                rows.error().code == ErrorCode::kNoSuchTable))
    return;

  lake::Tail tail(client.lake(), {});
  std::vector<std::string> changes;
  GROWLER_CHECK(sim::LakeClient::Poll(tail, changes));
  std::int64_t count = 0;
  for (const std::string& change : changes) count += change.starts_with('+') ? 1 : -1;
  GROWLER_CHECK(count == std::ssize(rows.value()));
  if (!first) return;
  GROWLER_CHECK(client.Ingest(lines, options));
  GROWLER_CHECK(client.LiveRows().value() == *rows);
  changes.clear();
  GROWLER_CHECK(sim::LakeClient::Poll(tail, changes) && changes.empty());
}

}  // namespace growler::fuzz
