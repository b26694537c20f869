#include "tools/race/endpoint/catalog_text.h"

#include <algorithm>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "core/codec/json.h"
#include "core/codec/url.h"

namespace growler::race {
namespace {

using Get = std::function<std::string(const std::string&)>;

Json Parsed(std::string_view text) { return ParseJson(text).value_or(Json()); }

std::string TextOf(const Json& json) {
  return json.is_string() ? json.get<std::string>() : json.dump();
}

std::string Listed(const Json& objects, const char* key) {
  std::vector<std::string> words;
  for (const Json& object : objects) words.push_back(TextOf(MemberOf(object, key)));
  return fmt::to_string(fmt::join(words, ", "));
}

Item PropertiesIn(const Json& json) {
  Item properties;
  for (const auto& [key, value] : MemberOf(json, "properties").items())
    properties.Set(key, TextOf(value));
  return properties;
}

// The member of `list` whose `id` is the metadata's `current`.
const Json& Current(const Json& metadata, const char* list, const char* id, const char* current) {
  const Json& all = MemberOf(metadata, list);
  const auto is_current = [&](const Json& each) {
    return MemberOf(each, id) == MemberOf(metadata, current);
  };
  const auto found = std::ranges::find_if(all, is_current);
  return found == all.end() ? MemberOf(all, "") : *found;
}

// From the oldest. Ids, times and sizes differ from run to run.
List SnapshotsUpTo(Json id, const Json& metadata) {
  std::map<Json, const Json*> by_id;
  for (const Json& snapshot : MemberOf(metadata, "snapshots"))
    by_id[MemberOf(snapshot, "snapshot-id")] = &snapshot;
  List snapshots;
  while (const auto found = by_id.extract(id)) {
    const Json& summary = MemberOf(*found.mapped(), "summary");
    std::string text = TextOf(MemberOf(summary, "operation"));
    if (summary.contains("total-records"))
      text += fmt::format(", {} rows", TextOf(summary["total-records"]));
    snapshots.emplace_back(std::move(text));
    id = MemberOf(*found.mapped(), "parent-snapshot-id");
  }
  std::ranges::reverse(snapshots);
  return snapshots;
}

Item TableIn(const Json& metadata) {
  List columns;
  for (const Json& field :
       MemberOf(Current(metadata, "schemas", "schema-id", "current-schema-id"), "fields")) {
    columns.emplace_back(fmt::format("{} {}{}", TextOf(MemberOf(field, "name")),
                                     TextOf(MemberOf(field, "type")),
                                     MemberOf(field, "required") == true ? " required" : ""));
  }
  Item row{{"columns", std::move(columns)}};
  const auto add_fields = [&row](const char* name, const Json& layout) {
    if (!MemberOf(layout, "fields").empty()) row.Set(name, MemberOf(layout, "fields").dump());
  };
  add_fields("partitions", Current(metadata, "partition-specs", "spec-id", "default-spec-id"));
  add_fields("order", Current(metadata, "sort-orders", "order-id", "default-sort-order-id"));
  Item refs;
  for (const auto& [name, ref] : MemberOf(metadata, "refs").items())
    refs.Set(name, SnapshotsUpTo(MemberOf(ref, "snapshot-id"), metadata));
  if (!refs.empty()) row.Set("refs", std::move(refs));
  return row;
}

Item ViewIn(const Json& metadata) {
  const Json& version = Current(metadata, "versions", "version-id", "current-version-id");
  return {{"sql", Listed(MemberOf(version, "representations"), "sql")}};
}

void AddCatalogRow(const std::string& name, Item row, const Json& owner,
                   std::vector<sim::DetailedLog::Row>& rows) {
  row.Set(kCatalogRowKey, name);
  if (Item properties = PropertiesIn(owner); !properties.empty())
    row.Set("properties", std::move(properties));
  rows.push_back({kCatalogRows, std::move(row)});
}

void AddNamespaces(const std::string& query, const Get& get,
                   std::vector<sim::DetailedLog::Row>& rows) {
  const Json listing = Parsed(get("/v1/namespaces" + query));
  for (const Json& listed : MemberOf(listing, "namespaces")) {
    const auto levels = listed.get<std::vector<std::string>>();
    const std::string name = fmt::to_string(fmt::join(levels, "."));
    const std::string encoded = PercentEncode(fmt::to_string(fmt::join(levels, "\x1f")));
    const std::string path = "/v1/namespaces/" + encoded;
    AddCatalogRow("namespace " + name, {}, Parsed(get(path)), rows);
    for (const std::string_view kind : {"table", "view"}) {
      const Json relations = Parsed(get(fmt::format("{}/{}s", path, kind)));
      for (const Json& identifier : MemberOf(relations, "identifiers")) {
        const std::string own = TextOf(MemberOf(identifier, "name"));
        const Json loaded = Parsed(get(fmt::format("{}/{}s/{}", path, kind, PercentEncode(own))));
        const Json& metadata = MemberOf(loaded, "metadata");
        AddCatalogRow(fmt::format("{} {}.{}", kind, name, own),
                      kind == "table" ? TableIn(metadata) : ViewIn(metadata), metadata, rows);
      }
    }
    AddNamespaces("?parent=" + encoded, get, rows);
  }
}

}  // namespace

std::string GistOfBody(std::string_view body) {
  const Json json = Parsed(body);
  const auto gist_of_commit = [](const Json& commit) {
    const std::string conditions = Listed(MemberOf(commit, "requirements"), "type");
    return fmt::format(" {}{}{}", Listed(MemberOf(commit, "updates"), "action"),
                       conditions.empty() ? "" : " if ", conditions);
  };
  if (MemberOf(json, "updates").is_array()) return gist_of_commit(json);
  std::string gist;
  for (const Json& change : MemberOf(json, "table-changes"))
    gist += fmt::format(" [{}:{}]", TextOf(MemberOf(MemberOf(change, "identifier"), "name")),
                        gist_of_commit(change));
  for (const char* key : {"name", "namespace", "source", "destination", "updates", "removals"}) {
    if (json.contains(key)) gist += fmt::format(" {} {}", key, json[key].dump());
  }
  return gist;
}

std::string TypeOfError(std::string_view body) {
  const Json json = Parsed(body);
  const Json& type = MemberOf(MemberOf(json, "error"), "type");
  return type.is_string() ? TextOf(type) : "";
}

std::vector<sim::DetailedLog::Row> CatalogRows(const Get& get) {
  std::vector<sim::DetailedLog::Row> rows;
  AddNamespaces("", get, rows);
  return rows;
}

}  // namespace growler::race
