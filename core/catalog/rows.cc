#include "core/catalog/rows.h"

#include <array>
#include <utility>

#include "core/base/text.h"

namespace growler::catalog {
namespace {

// Iceberg's layout.
constexpr const char* kIdentifier = "identifier";
constexpr const char* kNamespace = "namespace";
constexpr const char* kVersion = "v";
constexpr const char* kCreatedAt = "created_at";
constexpr const char* kUpdatedAt = "updated_at";
constexpr const char* kIndex = "namespace-identifier";
constexpr const char* kNamespaceIdentifier = "NAMESPACE";
constexpr std::string_view kPropertyPrefix = "p.";
constexpr const char* kTableType = "table_type";
constexpr const char* kIceberg = "ICEBERG";
constexpr const char* kLocation = "metadata_location";
constexpr const char* kPreviousLocation = "previous_metadata_location";

// Growler's additions. All are strings, since PyIceberg refuses an item with a list or a map.
constexpr const char* kViewIdentifier = "view_identifier";
constexpr const char* kEpoch = "epoch";
constexpr const char* kMarker = "marker";
constexpr const char* kDepartures = "departures";
constexpr const char* kRegistration = "registration";  // A property, so that renames keep it.
constexpr auto kStampProperties = std::to_array<std::pair<const char*, std::string Stamp::*>>(
    {{"schema_id", &Stamp::id},
     {"schema_subject", &Stamp::subject},
     {"schema_registry", &Stamp::registry},
     {"schema_digest", &Stamp::digest}});

constexpr std::size_t kMaxDepartures = 8;
constexpr std::size_t kMaxDepartureBytes = kMaxLocationBytes + 128;
constexpr std::size_t kMaxMarkerBytes = std::size_t{12} * 1024;
constexpr std::size_t kMaxPropertyKeyBytes = 1024;
// Of DynamoDB's 400 KB, this leaves enough for the key, the marker and the departures.
constexpr std::size_t kMaxPropertyBytes = std::size_t{350} * 1024;

std::string PropertyAttribute(std::string_view key) {
  return std::string(kPropertyPrefix).append(key);
}

bool IsProperty(const Attribute& attribute) {
  return attribute.name.starts_with(kPropertyPrefix) && attribute.value.type() == Type::kString;
}

std::string TextOf(const Item& item, std::string_view attribute) {
  const auto* text = item.Find<std::string>(attribute);
  return text == nullptr ? std::string() : *text;
}

Value Now(Env& env) { return env.Now().time_since_epoch().count(); }

// A child is its identifier and its namespace with two dots between, which no name holds. A view
// has "..view" after that, and three dots part children.
std::string MarkerFor(std::span<const Item> keys) {
  std::string marker;
  for (const Item& key : keys) {
    const bool view = IsOfView(key);
    marker += fmt::format("{}{}..{}{}", marker.empty() ? "" : "...",
                          TextOf(key, view ? kViewIdentifier : kIdentifier),
                          TextOf(key, kNamespace), view ? "..view" : "");
  }
  return marker;
}

// A departure is one line. One that cannot be is left out, which only costs a commit its evidence.
std::string DeparturesWith(const Pointer& last, const Row& parent) {
  std::vector<Pointer> departures = Departures(parent);
  departures.insert(departures.begin(), last);
  departures.resize(std::min(departures.size(), kMaxDepartures));
  std::string lines;
  for (const Pointer& pointer : departures) {
    const std::string line =
        fmt::format("{} {} {}", pointer.version, pointer.registration, pointer.location);
    if (line.size() < kMaxDepartureBytes && line.find('\n') == std::string::npos) {
      lines += line + '\n';
    }
  }
  return lines;
}

Item WithProperties(std::vector<Attribute> attributes, const Item& properties, Env& env) {
  attributes.push_back({kVersion, env.NewUuid()});
  attributes.insert(attributes.end(), properties.begin(), properties.end());
  return Item(std::move(attributes));
}

Item StampedAttributes(Properties properties, const Stamp& stamp) {
  for (const auto& [key, part] : kStampProperties) {
    if (!(stamp.*part).empty()) properties.emplace(key, stamp.*part);
  }
  return ToAttributes(properties);
}

void Restamp(UpdateItemRequest& update, const Stamp& stamp) {
  std::string removals;
  for (const auto& [key, part] : kStampProperties) {
    update.names.emplace(fmt::format("#{}", key), PropertyAttribute(key));
    if ((stamp.*part).empty()) {
      removals += fmt::format("{} #{}", removals.empty() ? " REMOVE" : ",", key);
      continue;
    }
    *update.update += fmt::format(", #{0} = :{0}", key);
    update.values.Set(fmt::format(":{}", key), stamp.*part);
  }
  *update.update += removals;
}

// Conditions `request` on the row's `v` and, if it is a namespace, on its epoch.
template <typename Write>
Write IfUnchanged(const Row& row, Write request) {
  const auto same = [&](const char* attribute) {
    const Value* value = row.exists() ? row.item->Find(attribute) : nullptr;
    if (value == nullptr) return fmt::format("attribute_not_exists({})", attribute);
    request.values.Set(fmt::format(":{}", attribute), *value);
    return fmt::format("{0} = :{0}", attribute);
  };
  const bool has_children =
      !IsOfView(row.key) && TextOf(row.key, kIdentifier).find('.') == std::string::npos;
  request.condition = same(kVersion);
  if (has_children) *request.condition += " AND " + same(kEpoch);
  return request;
}

}  // namespace

std::string Row::Text(std::string_view attribute) const {
  return item ? TextOf(*item, attribute) : std::string();
}

CreateTableRequest CatalogTableDefinition() {
  return {
      .attributes = {{kIdentifier, ScalarType::kString}, {kNamespace, ScalarType::kString}},
      .key_schema = {{kIdentifier, KeyType::kHash}, {kNamespace, KeyType::kRange}},
      .global_indexes = {{
          .name = kIndex,
          .key_schema = {{kNamespace, KeyType::kHash}, {kIdentifier, KeyType::kRange}},
          .projection = {.type = ProjectionType::kKeysOnly},
      }},
      .billing_mode = BillingMode::kPayPerRequest,
  };
}

CreateTableRequest ViewsTableDefinition() {
  return {
      .table = kViewsEnding,
      .attributes = {{kNamespace, ScalarType::kString}, {kViewIdentifier, ScalarType::kString}},
      .key_schema = {{kNamespace, KeyType::kHash}, {kViewIdentifier, KeyType::kRange}},
      .billing_mode = BillingMode::kPayPerRequest,
  };
}

bool IsOfView(const Item& key) { return key.Find(kViewIdentifier) != nullptr; }

Item KeyOf(const Namespace& name) {
  // No namespace can be called ".", so no client's listing meets the root.
  if (name.empty()) return {{kIdentifier, "ROOT"}, {kNamespace, "."}};
  return {{kIdentifier, kNamespaceIdentifier}, {kNamespace, ToString(name)}};
}

Item KeyOf(const TableName& name, Relation relation) {
  return {{relation == Relation::kView ? kViewIdentifier : kIdentifier, ToString(name)},
          {kNamespace, ToString(name.parent)}};
}

Item SecondTableKey(std::string_view partition, std::string_view name) {
  return {{kViewIdentifier, name}, {kNamespace, partition}};
}

QueryRequest NamespacesBelow(const Namespace& parent) {
  QueryRequest query{.key_condition = "identifier = :identifier",
                     .projection = "identifier, namespace",
                     .values = {{":identifier", kNamespaceIdentifier}},
                     .consistent_read = true};
  if (!parent.empty()) {
    query.key_condition = "identifier = :identifier AND begins_with(namespace, :prefix)";
    query.values.Set(":prefix", ToString(parent) + '.');
  }
  return query;
}

QueryRequest TablesIn(const Namespace& parent) {
  const std::string dotted = ToString(parent);
  return {.index = kIndex,
          .key_condition = "namespace = :namespace AND begins_with(identifier, :prefix)",
          .values = {{":namespace", dotted}, {":prefix", dotted + '.'}}};
}

QueryRequest ViewsIn(const Namespace& parent) {
  return {.table = kViewsEnding,
          .key_condition = "namespace = :namespace",
          .projection = "namespace, view_identifier",
          .values = {{":namespace", ToString(parent)}},
          .consistent_read = true};
}

ScanRequest EverythingBelow(const Namespace& parent) {
  return {.filter = "begins_with(identifier, :prefix) OR begins_with(namespace, :prefix)",
          .projection = "identifier, namespace",
          .values = {{":prefix", ToString(parent) + '.'}},
          .consistent_read = true};
}

std::string NameAt(const Item& key) {
  std::string identifier = TextOf(key, IsOfView(key) ? kViewIdentifier : kIdentifier);
  return identifier == kNamespaceIdentifier ? TextOf(key, kNamespace) : identifier;
}

Status CheckVersioned(const Row& row) {
  if (!row.item || row.item->Find(kVersion) != nullptr || row.key == KeyOf(Namespace())) return {};
  return Fail(ErrorCode::kCorruption, "The catalog's item for {} has no version", NameAt(row.key));
}

Properties PropertiesOf(const Row& row) {
  Properties properties;
  if (!row.item) return properties;
  for (const Attribute& attribute : *row.item) {
    if (IsProperty(attribute)) {
      properties.emplace(attribute.name.substr(kPropertyPrefix.size()),
                         *attribute.value.As<std::string>());
    }
  }
  return properties;
}

Pointer PointerOf(const Row& table) {
  return {.version = table.Text(kVersion),
          .registration = table.Text(PropertyAttribute(kRegistration)),
          .location = table.Text(PropertyAttribute(kLocation)),
          .previous_location = table.Text(PropertyAttribute(kPreviousLocation))};
}

Stamp StampOf(const Row& row) {
  Stamp stamp;
  for (const auto& [key, part] : kStampProperties) stamp.*part = row.Text(PropertyAttribute(key));
  return stamp;
}

std::vector<Item> MarkedChildren(const Row& parent) {
  const std::string marker = parent.Text(kMarker);
  std::vector<Item> keys;
  for (std::string_view rest = marker; !rest.empty();) {
    std::string_view child = TakeUntil("...", rest);
    const std::string_view identifier = TakeUntil("..", child);
    const std::string_view inside = TakeUntil("..", child);
    if (identifier.empty() || inside.empty()) continue;
    keys.push_back(
        {{child.empty() ? kIdentifier : kViewIdentifier, identifier}, {kNamespace, inside}});
  }
  return keys;
}

std::vector<Pointer> Departures(const Row& parent) {
  const std::string lines = parent.Text(kDepartures);
  std::vector<Pointer> departures;
  for (std::string_view rest = lines; !rest.empty();) {
    std::string_view line = TakeUntil("\n", rest);
    Pointer& pointer = departures.emplace_back();
    pointer.version = TakeUntil(" ", line);
    pointer.registration = TakeUntil(" ", line);
    pointer.location = line;
  }
  return departures;
}

Status CheckNamespaceFits(const Properties& properties) {
  std::size_t bytes = 0;
  for (const auto& [key, value] : properties) {
    if (key.size() > kMaxPropertyKeyBytes) {
      return BadArgument("A namespace property's key may have {} bytes, but this one has {}",
                         kMaxPropertyKeyBytes, key.size());
    }
    bytes += kPropertyPrefix.size() + key.size() + value.size();
  }
  if (bytes <= kMaxPropertyBytes) return {};
  return BadArgument("A namespace's properties may have {} bytes, but these have {}",
                     kMaxPropertyBytes, bytes);
}

Status CheckMarkerFits(std::span<const Item> entering) {
  if (MarkerFor(entering).size() <= kMaxMarkerBytes) return {};
  return BadArgument(
      "The tables that one transaction creates in a namespace may have {} bytes of names",
      kMaxMarkerBytes);
}

Item ToAttributes(const Properties& properties) {
  std::vector<Attribute> attributes;
  attributes.reserve(properties.size());
  for (const auto& [key, value] : properties) attributes.push_back({PropertyAttribute(key), value});
  return Item(std::move(attributes));
}

Item NewTableAttributes(std::string_view location, std::string_view registration,
                        const Stamp& stamp) {
  Properties properties{{kTableType, kIceberg}, {kLocation, std::string(location)}};
  if (!registration.empty()) properties.emplace(kRegistration, registration);
  return StampedAttributes(std::move(properties), stamp);
}

Item NewViewAttributes(std::string_view location, const Stamp& stamp) {
  return StampedAttributes({{kLocation, std::string(location)}}, stamp);
}

Item PropertyAttributesOf(const Row& row) {
  GROWLER_CHECK(row.exists());
  std::vector<Attribute> attributes;
  for (const Attribute& attribute : *row.item) {
    if (attribute.name.starts_with(kPropertyPrefix)) attributes.push_back(attribute);
  }
  return Item(std::move(attributes));
}

PutItemRequest Insert(const Item& key, const Item& properties, Env& env) {
  const Value now = Now(env);
  std::vector<Attribute> attributes(key.begin(), key.end());
  attributes.push_back({kCreatedAt, now});
  attributes.push_back({kUpdatedAt, now});
  return {.item = WithProperties(std::move(attributes), properties, env),
          .condition = "attribute_not_exists(v)"};
}

// Puts the whole item, because an update expression has room for only a few hundred properties.
PutItemRequest ReplaceProperties(const Row& row, const Properties& properties, Env& env) {
  GROWLER_CHECK(row.exists());
  std::vector<Attribute> attributes;
  for (const Attribute& attribute : *row.item) {
    if (!IsProperty(attribute)) attributes.push_back(attribute);
  }
  attributes.push_back({kUpdatedAt, Now(env)});
  Item item = WithProperties(std::move(attributes), ToAttributes(properties), env);
  return IfUnchanged(row, PutItemRequest{.item = std::move(item)});
}

DeleteItemRequest Remove(const Row& row) {
  return IfUnchanged(row, DeleteItemRequest{.key = row.key});
}

ConditionCheck RequireUnchanged(const Row& row) {
  return IfUnchanged(row, ConditionCheck{.key = row.key});
}

PutItemRequest Overwrite(const Row& row, const Item& properties, Env& env) {
  return IfUnchanged(row, Insert(row.key, properties, env));
}

UpdateItemRequest SwapLocation(const Row& table, std::string_view location, const Stamp& stamp,
                               Env& env) {
  UpdateItemRequest update{
      .key = table.key,
      .update = "SET #location = :location, #previous = :previous, updated_at = :uat, v = :uv",
      .names = {{"#location", PropertyAttribute(kLocation)},
                {"#previous", PropertyAttribute(kPreviousLocation)}},
      .values = {{":location", location},
                 {":previous", table.Text(PropertyAttribute(kLocation))},
                 {":uat", Now(env)},
                 {":uv", env.NewUuid()}}};
  if (stamp != StampOf(table)) Restamp(update, stamp);
  return IfUnchanged(table, std::move(update));
}

// Leaves `v` alone: Java gives up on a change of properties if that moves.
UpdateItemRequest RecordMove(const Row& parent, std::span<const Item> entering, const Row* leaving,
                             Env& env) {
  std::string expression = "SET epoch = :next";
  Item values{{":next", env.NewUuid()}};
  if (!entering.empty()) {
    expression += ", marker = :marker";
    values.Set(":marker", MarkerFor(entering));
  }
  if (leaving != nullptr) {
    expression += ", departures = :departures";
    values.Set(":departures", DeparturesWith(PointerOf(*leaving), parent));
  }
  UpdateItemRequest update{
      .key = parent.key, .update = std::move(expression), .values = std::move(values)};
  return IfUnchanged(parent, std::move(update));
}

}  // namespace growler::catalog
