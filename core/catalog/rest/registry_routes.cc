#include "core/catalog/rest/registry_routes.h"

#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/catalog/rest/exchange.h"
#include "core/catalog/schemas/embedded_registry.h"
#include "core/catalog/schemas/writers.h"
#include "core/codec/base64.h"

namespace growler::catalog::rest {
namespace {

constexpr int kSubjectNotFound = 40401;
constexpr int kVersionNotFound = 40402;
constexpr int kSchemaNotFound = 40403;
constexpr int kNotPermitted = 42205;
constexpr int kStoreError = 50001;

// Avro is what an absent type means.
Json JsonOfSchema(const SchemaText& schema) {
  Json json{{"schema", schema.text}};
  if (schema.type != "AVRO") json["schemaType"] = schema.type;
  return json;
}

// A client may print an Avro schema in its own way.
bool IsSameText(const SchemaText& known, std::string_view text) {
  if (known.text == text) return true;
  const Result<Json> parsed = ParseJson(text);
  return parsed && *parsed == ParseJson(known.text).value_or(Json());
}

class RegistryReader {
 public:
  RegistryReader(const CatalogContext& context, const Call& call, Target target)
      : registry_(context), call_(call), target_(std::move(target)) {}

  Result<Reply> Answer() {
    if (call_.method == "POST" && Is("subjects/{subject}")) return AnswerForSubject();
    if (call_.method != "GET") {
      return RegistryRefusal(kNotPermitted, "Only the catalog writes to this registry");
    }
    if (Is("config") || Is("config/{subject}")) return Ok({{"compatibilityLevel", "NONE"}});
    if (Is("mode") || Is("mode/{subject}")) return Ok({{"mode", "READONLY"}});
    if (Is("schemas/types")) return Ok(Json::array({"AVRO", "PROTOBUF"}));
    if (Is("subjects")) return ListSubjects();
    if (Is("subjects/{subject}/versions") || Is("subjects/{subject}/versions/{version}") ||
        Is("subjects/{subject}/versions/{version}/schema")) {
      return AnswerForSubject();
    }
    if (Is("schemas/ids/{id}") || Is("schemas/ids/{id}/schema") ||
        Is("schemas/ids/{id}/subjects") || Is("schemas/ids/{id}/versions")) {
      return AnswerForId();
    }
    return RegistryRefusal(404, "The embedded registry has no such route");
  }

 private:
  [[nodiscard]] bool Is(std::string_view pattern) const { return target_.Fits(pattern); }

  std::vector<SchemaVersion> Shown(std::vector<SchemaVersion> versions) {
    if (ToLowerAscii(target_.query["deleted"]) != "true")
      std::erase_if(versions, [](const SchemaVersion& version) { return version.dropped; });
    return versions;
  }

  // In the format that was asked for.
  Result<SchemaText> Load(const std::string& id) {
    GROWLER_ASSIGN_OR_RETURN(SchemaText schema, registry_.Find(id));
    if (schema.type != "PROTOBUF" || target_.query["format"] != "serialized") return schema;
    GROWLER_ASSIGN_OR_RETURN(schema.text, ProtobufDescriptorOf(schema.text).map(EncodeBase64));
    return schema;
  }

  Result<Reply> ListSubjects() {
    GROWLER_ASSIGN_OR_RETURN(const auto histories, registry_.AllHistories());
    Json subjects = Json::array();
    for (const auto& [subject, versions] : histories) {
      if (!Shown(versions).empty() && subject.starts_with(target_.query["subjectPrefix"]))
        subjects.push_back(subject);
    }
    return Ok(subjects);
  }

  Result<Reply> AnswerForId() {
    const std::string& id = target_.segments[2];
    const std::string& last = target_.segments.back();
    GROWLER_ASSIGN_OR_RETURN(const SchemaText schema, Load(id));
    if (Is("schemas/ids/{id}")) return Ok(JsonOfSchema(schema));
    if (last == "schema") return Reply{.body = schema.text};
    GROWLER_ASSIGN_OR_RETURN(const auto histories, registry_.AllHistories());
    Json uses = Json::array();
    for (const auto& [subject, versions] : histories) {
      for (const SchemaVersion& version : Shown(versions)) {
        if (NumberOfSchemaId(version.id) != NumberOfSchemaId(id)) continue;
        const Json use = last == "subjects"
                             ? Json(subject)
                             : Json{{"subject", subject}, {"version", version.number}};
        if (uses.empty() || uses.back() != use) uses.push_back(use);
      }
    }
    return Ok(uses);
  }

  Result<Reply> AnswerForSubject() {
    const std::string& subject = target_.segments[1];
    GROWLER_ASSIGN_OR_RETURN(std::vector<SchemaVersion> versions, registry_.History(subject));
    versions = Shown(std::move(versions));
    if (versions.empty()) {
      return RegistryRefusal(kSubjectNotFound, fmt::format("There is no subject {:?}", subject));
    }
    if (call_.method == "POST") return LookUp(versions);
    if (Is("subjects/{subject}/versions")) {
      Json numbers = Json::array();
      for (const SchemaVersion& version : versions) numbers.push_back(version.number);
      return Ok(numbers);
    }
    const std::string& wanted = target_.segments[3];
    const auto found = std::ranges::find_if(versions, [&](const SchemaVersion& version) {
      return wanted == "latest" || wanted == "-1" ? &version == &versions.back()
                                                  : wanted == std::to_string(version.number);
    });
    if (found == versions.end()) {
      return RegistryRefusal(kVersionNotFound, fmt::format("There is no version {:?}", wanted));
    }
    GROWLER_ASSIGN_OR_RETURN(const SchemaText schema, Load(found->id));
    if (target_.segments.back() == "schema") return Reply{.body = schema.text};
    return Describe(*found, schema);
  }

  Result<Reply> LookUp(const std::vector<SchemaVersion>& versions) {
    const Json body = ParseJson(call_.body).value_or(Json());
    const Result<std::string> text = TextAt(body, kRequest, "schema");
    if (!text) return RegistryRefusal(400, text.error().message);
    for (auto version = versions.rbegin(); version != versions.rend(); ++version) {
      GROWLER_ASSIGN_OR_RETURN(const SchemaText schema, registry_.Find(version->id));
      if (IsSameText(schema, *text)) return Describe(*version, schema);
    }
    return RegistryRefusal(kSchemaNotFound, "The subject has no such schema");
  }

  [[nodiscard]] Reply Describe(const SchemaVersion& version, const SchemaText& schema) const {
    Json json = JsonOfSchema(schema);
    json.update({{"subject", target_.segments[1]},
                 {"version", version.number},
                 {"id", NumberOfSchemaId(version.id)}});
    return Ok(json);
  }

  EmbeddedRegistry registry_;
  const Call& call_;
  Target target_;
};

}  // namespace

bool IsRegistryTarget(std::string_view target) {
  // The last three are here so that a client which tries them gets an answer that it can read.
  constexpr auto kRoots =
      std::to_array<std::string_view>({"/schemas", "/subjects", "/config", "/mode", "/associations",
                                       "/compatibility", "/contexts"});
  return target.size() > 1 &&
         std::ranges::count(kRoots, target.substr(0, target.find_first_of("/?", 1))) > 0;
}

Reply AnswerForRegistry(const CatalogContext& context, const Call& call) {
  if (context.options.schema_registry) {
    return RegistryRefusal(404, "This server's schemas are in the registry at " +
                                    context.options.schema_registry->name());
  }
  Result<Target> target = Target::Parse(call.target.substr(1));
  if (!target) return RegistryRefusal(400, target.error().message);
  Result<Reply> reply = RegistryReader(context, call, std::move(*target)).Answer();
  if (reply) return std::move(*reply);
  if (reply.error().code == ErrorCode::kInvalidArgument)
    return RegistryRefusal(422, reply.error().message);
  return RegistryRefusal(
      reply.error().code == ErrorCode::kNoSuchSchema ? kSchemaNotFound : kStoreError,
      reply.error().message);
}

Reply RegistryRefusal(int code, std::string_view message) {
  return {code < 1000 ? code : code / 100, Dump({{"error_code", code}, {"message", message}})};
}

}  // namespace growler::catalog::rest
