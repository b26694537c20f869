#include "core/catalog/schemas/embedded_registry.h"

#include <algorithm>

#include "core/base/digest.h"
#include "core/base/parse_number.h"
#include "core/base/text.h"
#include "core/catalog/operations.h"
#include "core/model/limits.h"

namespace growler::catalog {
namespace {

// Partitions of the second table. No namespace begins with a dot.
constexpr const char* kSchemaItems = ".schemas";
constexpr const char* kDigestItems = ".schema-digests";
constexpr const char* kSubjectItems = ".subjects";
constexpr const char* kCounterName = "last";

// Of DynamoDB's 400 KB for an item.
constexpr std::size_t kMaxTextBytes = 390 * kKiB;
// DynamoDB refuses a longer sort key.
constexpr std::size_t kMaxSubjectBytes = 1024;

std::vector<SchemaVersion> VersionsIn(const Row& subject) {
  const std::string ids = subject.Text("ids");
  const std::int64_t dropped = NumberOfSchemaId(subject.Text("dropped"));
  std::vector<SchemaVersion> versions;
  for (std::string_view rest = ids; !rest.empty();) {
    const std::int64_t number = std::ssize(versions) + 1;
    versions.push_back({number, std::string(TakeUntil(" ", rest)), number <= dropped});
  }
  return versions;
}

}  // namespace

std::int64_t NumberOfSchemaId(std::string_view id) {
  return ParseNumber<std::uint32_t>(TakeUntil("-", id)).value_or(0);
}

Result<std::string> EmbeddedRegistry::Export(const std::string& subject, const SchemaText& schema,
                                             const std::string& version) {
  if (schema.text.size() > kMaxTextBytes) {
    return BadArgument("The embedded registry takes schemas of {} bytes, but this one has {}",
                       kMaxTextBytes, schema.text.size());
  }
  const auto attempt = [&] { return TryExport(subject, schema, version); };
  Result<std::string> id = RetryRaces(context_.env, attempt);
  // A catalog that Java set up lacks the second table.
  if (id || id.error().code != ErrorCode::kResourceNotFound) return id;
  GROWLER_RETURN_IF_ERROR(Initialize(context_));
  return RetryRaces(context_.env, attempt);
}

Result<std::string> EmbeddedRegistry::TryExport(const std::string& subject,
                                                const SchemaText& schema,
                                                const std::string& version) {
  const std::string digest = DigestOf(fmt::format("{}\n{}\n{}", schema.type, version, schema.text));
  GROWLER_ASSIGN_OR_RETURN(const std::vector<Row> rows,
                           client_.ReadTogether({SecondTableKey(kSubjectItems, subject),
                                                 SecondTableKey(kDigestItems, digest),
                                                 SecondTableKey(kSchemaItems, kCounterName)}));
  const Row& history = rows[0];
  const Row& known = rows[1];
  const Row& counter = rows[2];
  std::string id = known.Text("id");
  const auto is_live = [&](const SchemaVersion& each) { return each.id == id && !each.dropped; };
  if (std::ranges::any_of(VersionsIn(history), is_live)) return id;

  std::vector<TransactAction> actions;
  if (!known.exists()) {
    const std::int64_t last = NumberOfSchemaId(counter.Text("id"));
    if (counter.exists() && last == 0) {
      return Fail(ErrorCode::kCorruption, "The embedded registry's last id is {:?}, not a number",
                  counter.Text("id"));
    }
    const std::string number = std::to_string(last + 1);
    id = version.empty() ? number : fmt::format("{}-{}", number, version);
    actions = {Overwrite(counter, {{"id", number}}, context_.env),
               Overwrite(known, {{"id", id}}, context_.env),
               Insert(SecondTableKey(kSchemaItems, number),
                      {{"id", id}, {"type", schema.type}, {"text", schema.text}}, context_.env)};
  }
  const std::string ids = history.Text("ids") + id + ' ';
  if (ids.size() > kMaxTextBytes) {
    return BadArgument("The ids of subject {} may have {} bytes in all", subject, kMaxTextBytes);
  }
  actions.emplace_back(
      Overwrite(history, {{"ids", ids}, {"dropped", history.Text("dropped")}}, context_.env));
  GROWLER_RETURN_IF_ERROR(client_.Transact(std::move(actions)));
  return id;
}

Status EmbeddedRegistry::ReportDrop(const std::string& subject) {
  return RetryRaces(context_.env, [&]() -> Status {
    GROWLER_ASSIGN_OR_RETURN(const Row row, client_.Read(SecondTableKey(kSubjectItems, subject)));
    const std::vector<SchemaVersion> versions = VersionsIn(row);
    if (versions.empty() || versions.back().dropped) return {};
    const Item attributes{{"ids", row.Text("ids")}, {"dropped", std::to_string(versions.size())}};
    return client_.Transact({Overwrite(row, attributes, context_.env)});
  });
}

Result<SchemaText> EmbeddedRegistry::Find(const std::string& id) {
  const std::string number = std::to_string(NumberOfSchemaId(id));
  GROWLER_ASSIGN_OR_RETURN(const Row row, client_.Read(SecondTableKey(kSchemaItems, number)));
  if (row.exists() && (id == number || id == row.Text("id"))) {
    return SchemaText{row.Text("type"), row.Text("text")};
  }
  return Fail(ErrorCode::kNoSuchSchema, "The embedded registry has no schema with id {:?}", id);
}

Result<std::vector<SchemaVersion>> EmbeddedRegistry::History(const std::string& subject) {
  if (subject.empty() || subject.size() > kMaxSubjectBytes || !IsUtf8(subject)) {
    return std::vector<SchemaVersion>();
  }
  return client_.Read(SecondTableKey(kSubjectItems, subject)).map(VersionsIn);
}

Result<std::vector<std::string>> EmbeddedRegistry::Subjects() {
  GROWLER_ASSIGN_OR_RETURN(const Histories histories, AllHistories());
  std::vector<std::string> subjects;
  for (const auto& [subject, versions] : histories) subjects.push_back(subject);
  return subjects;
}

Result<EmbeddedRegistry::Histories> EmbeddedRegistry::AllHistories() {
  QueryRequest query = ViewsIn({kSubjectItems});
  query.projection.reset();
  GROWLER_ASSIGN_OR_RETURN(const std::vector<Item> items, client_.Query(std::move(query)));
  Histories histories;
  for (const Item& item : items) histories[NameAt(item)] = VersionsIn({.item = item});
  return histories;
}

}  // namespace growler::catalog
