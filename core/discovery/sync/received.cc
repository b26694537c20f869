// A record is gzipped and in base64, and cut into items that are named "NAME/0", "NAME/1" and so
// on.
#include "core/discovery/sync/received.h"

#include "core/catalog/operations.h"
#include "core/codec/base64.h"
#include "core/codec/compression.h"
#include "core/model/limits.h"

namespace growler::lake {
namespace {

// An item may have 400 KB, and a transaction 4 MB.
constexpr std::size_t kPieceBytes = 390 * kKiB;
constexpr std::size_t kMaxPieces = 10;

Result<Json> Unpacked(const std::string& text) {
  GROWLER_ASSIGN_OR_RETURN(const std::string json, Gunzip(DecodeBase64(text).value_or("")));
  return ParseJson(json);
}

}  // namespace

Result<Received::Records> Received::All(const std::string& partition, const std::string& name) {
  QueryRequest query = catalog::ViewsIn({partition});
  query.projection.reset();
  if (!name.empty()) {
    *query.key_condition += " AND begins_with(view_identifier, :name)";
    query.values.Set(":name", name + '/');
  }
  // A query can see half of a write, which gzip's checksum gives away.
  return catalog::RetryRaces(context_.env, [&]() -> Result<Records> {
    GROWLER_ASSIGN_OR_RETURN(std::vector<Item> items, client_.Query(query));
    std::map<std::string, std::string> texts;
    char pieces = 0;
    for (Item& item : items) {
      const std::string key = catalog::NameAt(item);
      const catalog::Row row{.item = std::move(item)};
      if (key.ends_with('0')) pieces = row.Text("last")[0];
      if (key.back() <= pieces) texts[key.substr(0, key.rfind('/'))] += row.Text("piece");
    }
    Records records;
    for (const auto& [key, text] : texts) {
      Result<Json> record = Unpacked(text);
      if (!record) return catalog::LostRace();
      records[key] = std::move(*record);
    }
    return records;
  });
}

Result<Json> Received::Get(const std::string& partition, const std::string& name) {
  GROWLER_ASSIGN_OR_RETURN(Records records, All(partition, name));
  return std::move(records[name]);
}

Status Received::Put(const std::string& partition, const std::string& name, const Json& record) {
  GROWLER_ASSIGN_OR_RETURN(const std::string packed, Gzip(Dump(record)));
  const std::string text = EncodeBase64(packed);
  const std::size_t last = (text.size() - 1) / kPieceBytes;
  if (last >= kMaxPieces) {
    return BadArgument("What is kept of it may have {} bytes, but has {}", kMaxPieces * kPieceBytes,
                       text.size());
  }
  std::vector<TransactAction> actions;
  for (std::size_t i = 0; i <= last; ++i) {
    PutItemRequest put = catalog::Insert(
        catalog::SecondTableKey(partition, fmt::format("{}/{}", name, i)),
        {{"piece", text.substr(i * kPieceBytes, kPieceBytes)}, {"last", std::to_string(last)}},
        context_.env);
    put.condition.reset();
    actions.emplace_back(std::move(put));
  }
  Status status = client_.Transact(actions);
  if (status || status.error().code != ErrorCode::kResourceNotFound) return status;
  GROWLER_RETURN_IF_ERROR(catalog::Initialize(context_));
  return client_.Transact(std::move(actions));
}

}  // namespace growler::lake
