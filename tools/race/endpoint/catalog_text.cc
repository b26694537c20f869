#include "tools/race/endpoint/catalog_text.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "core/catalog/metadata/json.h"

namespace growler::race {
namespace {

using CatalogJson = nlohmann::json;
using Get = std::function<std::string(const std::string&)>;

CatalogJson Parsed(std::string_view text) {
  return catalog::ParseJson(text).value_or(CatalogJson());
}

// Null if there is none: a request's body may have any shape.
const CatalogJson& At(const CatalogJson& json, const std::string& key) {
  static const CatalogJson kNull;
  return json.contains(key) ? json[key] : kNull;
}

std::string TextOf(const CatalogJson& json) {
  return json.is_string() ? json.get<std::string>() : json.dump();
}

std::string Listed(const CatalogJson& objects, const std::string& key) {
  std::vector<std::string> words;
  for (const CatalogJson& object : objects) words.push_back(TextOf(At(object, key)));
  return fmt::to_string(fmt::join(words, ", "));
}

std::string InPath(const std::string& text) {
  std::string encoded;
  for (const char byte : text) encoded += fmt::format("%{:02X}", static_cast<unsigned char>(byte));
  return encoded;
}

Item PropertiesIn(const CatalogJson& json) {
  Item properties;
  for (const auto& [key, value] : At(json, "properties").items())
    properties.Set(key, TextOf(value));
  return properties;
}

// The member of `list` whose `id` is the metadata's `current`.
const CatalogJson& Current(const CatalogJson& metadata, const std::string& list,
                           const std::string& id, const std::string& current) {
  const CatalogJson& all = At(metadata, list);
  const auto is_current = [&](const CatalogJson& each) {
    return At(each, id) == At(metadata, current);
  };
  const auto found = std::ranges::find_if(all, is_current);
  return found == all.end() ? At(all, "") : *found;
}

// From the oldest. Ids, times and sizes differ from run to run.
List SnapshotsUpTo(CatalogJson id, const CatalogJson& metadata) {
  std::map<CatalogJson, const CatalogJson*> by_id;
  for (const CatalogJson& snapshot : At(metadata, "snapshots"))
    by_id[At(snapshot, "snapshot-id")] = &snapshot;
  List snapshots;
  while (const auto found = by_id.extract(id)) {
    const CatalogJson& summary = At(*found.mapped(), "summary");
    std::string text = TextOf(At(summary, "operation"));
    if (summary.contains("total-records"))
      text += fmt::format(", {} rows", TextOf(summary["total-records"]));
    snapshots.emplace_back(std::move(text));
    id = At(*found.mapped(), "parent-snapshot-id");
  }
  std::ranges::reverse(snapshots);
  return snapshots;
}

Item TableIn(const CatalogJson& metadata) {
  List columns;
  for (const CatalogJson& field :
       At(Current(metadata, "schemas", "schema-id", "current-schema-id"), "fields")) {
    columns.emplace_back(fmt::format("{} {}{}", TextOf(At(field, "name")),
                                     TextOf(At(field, "type")),
                                     At(field, "required") == true ? " required" : ""));
  }
  Item row{{"columns", std::move(columns)}};
  const auto add_fields = [&row](const char* name, const CatalogJson& layout) {
    if (!At(layout, "fields").empty()) row.Set(name, At(layout, "fields").dump());
  };
  add_fields("partitions", Current(metadata, "partition-specs", "spec-id", "default-spec-id"));
  add_fields("order", Current(metadata, "sort-orders", "order-id", "default-sort-order-id"));
  Item refs;
  for (const auto& [name, ref] : At(metadata, "refs").items())
    refs.Set(name, SnapshotsUpTo(At(ref, "snapshot-id"), metadata));
  if (!refs.empty()) row.Set("refs", std::move(refs));
  return row;
}

Item ViewIn(const CatalogJson& metadata) {
  const CatalogJson& version = Current(metadata, "versions", "version-id", "current-version-id");
  return {{"sql", Listed(At(version, "representations"), "sql")}};
}

void AddCatalogRow(const std::string& name, Item row, const CatalogJson& owner,
                   std::vector<sim::DetailedLog::Row>& rows) {
  row.Set(kCatalogRowKey, name);
  if (Item properties = PropertiesIn(owner); !properties.empty())
    row.Set("properties", std::move(properties));
  rows.push_back({kCatalogRows, std::move(row)});
}

void AddNamespaces(const std::string& query, const Get& get,
                   std::vector<sim::DetailedLog::Row>& rows) {
  const CatalogJson listing = Parsed(get("/v1/namespaces" + query));
  for (const CatalogJson& listed : At(listing, "namespaces")) {
    const auto levels = listed.get<std::vector<std::string>>();
    const std::string name = fmt::to_string(fmt::join(levels, "."));
    const std::string encoded = InPath(fmt::to_string(fmt::join(levels, "\x1f")));
    const std::string path = "/v1/namespaces/" + encoded;
    AddCatalogRow("namespace " + name, {}, Parsed(get(path)), rows);
    for (const std::string_view kind : {"table", "view"}) {
      const CatalogJson relations = Parsed(get(fmt::format("{}/{}s", path, kind)));
      for (const CatalogJson& identifier : At(relations, "identifiers")) {
        const std::string own = TextOf(At(identifier, "name"));
        const CatalogJson loaded = Parsed(get(fmt::format("{}/{}s/{}", path, kind, InPath(own))));
        const CatalogJson& metadata = At(loaded, "metadata");
        AddCatalogRow(fmt::format("{} {}.{}", kind, name, own),
                      kind == "table" ? TableIn(metadata) : ViewIn(metadata), metadata, rows);
      }
    }
    AddNamespaces("?parent=" + encoded, get, rows);
  }
}

}  // namespace

std::string GistOfBody(std::string_view body) {
  const CatalogJson json = Parsed(body);
  const auto gist_of_commit = [](const CatalogJson& commit) {
    const std::string conditions = Listed(At(commit, "requirements"), "type");
    return fmt::format(" {}{}{}", Listed(At(commit, "updates"), "action"),
                       conditions.empty() ? "" : " if ", conditions);
  };
  if (At(json, "updates").is_array()) return gist_of_commit(json);
  std::string gist;
  for (const CatalogJson& change : At(json, "table-changes"))
    gist += fmt::format(" [{}:{}]", TextOf(At(At(change, "identifier"), "name")),
                        gist_of_commit(change));
  for (const char* key : {"name", "namespace", "source", "destination", "updates", "removals"}) {
    if (json.contains(key)) gist += fmt::format(" {} {}", key, json[key].dump());
  }
  return gist;
}

std::string TypeOfError(std::string_view body) {
  const CatalogJson json = Parsed(body);
  const CatalogJson& type = At(At(json, "error"), "type");
  return type.is_string() ? TextOf(type) : "";
}

std::vector<sim::DetailedLog::Row> CatalogRows(const Get& get) {
  std::vector<sim::DetailedLog::Row> rows;
  AddNamespaces("", get, rows);
  return rows;
}

}  // namespace growler::race
