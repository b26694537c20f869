#include "core/catalog/rest/registry_routes.h"

#include <algorithm>
#include <array>

#include "core/base/text.h"
#include "core/catalog/rest/exchange.h"
#include "core/catalog/schemas/embedded_registry.h"
#include "core/catalog/schemas/writers.h"
#include "core/codec/base64.h"
#include "core/codec/router.h"
#include "core/codec/url.h"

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
  RegistryReader(const CatalogContext& context, const HttpRequest& call, Target target)
      : registry_(context), call_(call), target_(std::move(target)) {}

  Result<HttpResponse> Answer() {
    using Self = RegistryReader;
    static constexpr auto kReads = std::to_array<Route<Result<HttpResponse> (Self::*)()>>({
        {"GET", "config", &Self::ShowConfig},
        {"GET", "config/{subject}", &Self::ShowConfig},
        {"GET", "mode", &Self::ShowMode},
        {"GET", "mode/{subject}", &Self::ShowMode},
        {"GET", "schemas/types", &Self::ListTypes},
        {"GET", "schemas/ids/{id}", &Self::AnswerForId},
        {"GET", "schemas/ids/{id}/schema", &Self::AnswerForId},
        {"GET", "schemas/ids/{id}/subjects", &Self::AnswerForId},
        {"GET", "schemas/ids/{id}/versions", &Self::AnswerForId},
        {"GET", "subjects", &Self::ListSubjects},
        {"POST", "subjects/{subject}", &Self::AnswerForSubject},
        {"GET", "subjects/{subject}/versions", &Self::AnswerForSubject},
        {"GET", "subjects/{subject}/versions/{version}", &Self::AnswerForSubject},
        {"GET", "subjects/{subject}/versions/{version}/schema", &Self::AnswerForSubject},
    });
    if (const auto* route = FindRoute(kReads, call_.method, target_))
      return (this->*route->answer)();
    if (call_.method == "GET")
      return RegistryRefusal(404, "The embedded registry has no such route");
    return RegistryRefusal(kNotPermitted, "Only the catalog writes to this registry");
  }

 private:
  [[nodiscard]] bool Is(std::string_view pattern) const { return target_.Fits(pattern); }

  // NOLINTBEGIN(readability-convert-member-functions-to-static): the routes have one type.
  Result<HttpResponse> ShowConfig() { return Ok({{"compatibilityLevel", "NONE"}}); }
  Result<HttpResponse> ShowMode() { return Ok({{"mode", "READONLY"}}); }
  Result<HttpResponse> ListTypes() { return Ok(Json::array({"AVRO", "PROTOBUF"})); }
  // NOLINTEND(readability-convert-member-functions-to-static)

  [[nodiscard]] std::vector<SchemaVersion> Shown(std::vector<SchemaVersion> versions) const {
    if (ToLowerAscii(target_.Parameter("deleted").value_or("")) != "true")
      std::erase_if(versions, [](const SchemaVersion& version) { return version.dropped; });
    return versions;
  }

  // In the format that was asked for.
  Result<SchemaText> Load(const std::string& id) {
    GROWLER_ASSIGN_OR_RETURN(SchemaText schema, registry_.Find(id));
    if (schema.type != "PROTOBUF" || target_.Parameter("format") != "serialized") return schema;
    GROWLER_ASSIGN_OR_RETURN(schema.text, ProtobufDescriptorOf(schema.text).map(EncodeBase64));
    return schema;
  }

  Result<HttpResponse> ListSubjects() {
    GROWLER_ASSIGN_OR_RETURN(const auto histories, registry_.AllHistories());
    const std::string prefix = target_.Parameter("subjectPrefix").value_or("");
    Json subjects = Json::array();
    for (const auto& [subject, versions] : histories) {
      if (!Shown(versions).empty() && subject.starts_with(prefix)) subjects.push_back(subject);
    }
    return Ok(subjects);
  }

  Result<HttpResponse> AnswerForId() {
    const std::string& id = target_.segments[2];
    const std::string& last = target_.segments.back();
    GROWLER_ASSIGN_OR_RETURN(const SchemaText schema, Load(id));
    if (Is("schemas/ids/{id}")) return Ok(JsonOfSchema(schema));
    if (last == "schema") return HttpResponse{.body = schema.text};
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

  Result<HttpResponse> AnswerForSubject() {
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
    if (target_.segments.back() == "schema") return HttpResponse{.body = schema.text};
    return Describe(*found, schema);
  }

  Result<HttpResponse> LookUp(const std::vector<SchemaVersion>& versions) {
    const Json body = ParseJson(call_.body).value_or(Json());
    const Result<std::string> text = TextAt(body, kRequest, "schema");
    if (!text) return RegistryRefusal(400, text.error().message);
    for (auto version = versions.rbegin(); version != versions.rend(); ++version) {
      GROWLER_ASSIGN_OR_RETURN(const SchemaText schema, registry_.Find(version->id));
      if (IsSameText(schema, *text)) return Describe(*version, schema);
    }
    return RegistryRefusal(kSchemaNotFound, "The subject has no such schema");
  }

  [[nodiscard]] HttpResponse Describe(const SchemaVersion& version,
                                      const SchemaText& schema) const {
    Json json = JsonOfSchema(schema);
    json.update({{"subject", target_.segments[1]},
                 {"version", version.number},
                 {"id", NumberOfSchemaId(version.id)}});
    return Ok(json);
  }

  EmbeddedRegistry registry_;
  const HttpRequest& call_;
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

HttpResponse AnswerForRegistry(const CatalogContext& context, const HttpRequest& call) {
  if (context.options.schema_registry) {
    return RegistryRefusal(404, "This server's schemas are in the registry at " +
                                    context.options.schema_registry->name());
  }
  Result<Target> target = Target::Parse(call.target.substr(1));
  if (!target) return RegistryRefusal(400, target.error().message);
  Result<HttpResponse> reply = RegistryReader(context, call, std::move(*target)).Answer();
  if (reply) return std::move(*reply);
  if (reply.error().code == ErrorCode::kInvalidArgument)
    return RegistryRefusal(422, reply.error().message);
  return RegistryRefusal(
      reply.error().code == ErrorCode::kNoSuchSchema ? kSchemaNotFound : kStoreError,
      reply.error().message);
}

HttpResponse RegistryRefusal(int code, std::string_view message) {
  return {.status = code < 1000 ? code : code / 100,
          .body = Dump({{"error_code", code}, {"message", message}})};
}

}  // namespace growler::catalog::rest
