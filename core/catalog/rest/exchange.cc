#include "core/catalog/rest/exchange.h"

#include <algorithm>
#include <utility>

#include "core/base/parse_number.h"

namespace growler::catalog::rest {
namespace {

// As in namespaces/{namespace}/tables/{table}.
constexpr std::size_t kNamespaceSegment = 1;
constexpr std::size_t kNameSegment = 3;

}  // namespace

Result<Namespace> Exchange::ExistingNamespace() const {
  return OrMissing(LevelsIn(target.segments.at(kNamespaceSegment)));
}

TableName Exchange::PathName() const {
  return {LevelsIn(target.segments.at(kNamespaceSegment)), target.segments.at(kNameSegment)};
}

Result<TableName> Exchange::Existing(Relation relation) const {
  return OrMissing(relation, PathName());
}

Result<TableName> Exchange::NewName() const {
  TableName name;
  GROWLER_ASSIGN_OR_RETURN(name.name, TextAt(body, kRequest, "name"));
  GROWLER_ASSIGN_OR_RETURN(name.parent, ExistingNamespace());
  return name;
}

std::string Exchange::Parameter(std::string_view name) const {
  return target.Parameter(name).value_or("");
}

// A client that sends no token, not even an empty one, would not ask for a second page.
Result<Paging> Exchange::paging() const {
  Paging paging;
  GROWLER_ASSIGN_OR_RETURN(paging.after, FromPageToken(Parameter("pageToken")));
  const std::string size = Parameter("pageSize");
  if (size.empty()) return paging;
  const std::int32_t limit = ParseNumber<std::int32_t>(size).value_or(0);
  if (limit < 1) {
    return BadArgument("pageSize must be a positive 32-bit number, not {:?}", size);
  }
  if (target.Parameter("pageToken")) paging.limit = limit;
  return paging;
}

Status Exchange::Admit(const Json& metadata, const Json& base) const {
  const auto admit = [&](const Json& owner, const Json& old_owner, const char* key) -> Status {
    const Json& location = MemberOf(owner, key);
    if (location.is_null() || location == MemberOf(old_owner, key)) return {};
    GROWLER_RETURN_IF_ERROR(CheckClientFolder(AsText(location)));
    return settings.admit ? settings.admit(AsText(location)) : Status();
  };
  for (const char* key : {"write.data.path", "write.metadata.path"}) {
    GROWLER_RETURN_IF_ERROR(
        admit(MemberOf(metadata, "properties"), MemberOf(base, "properties"), key));
  }
  return admit(metadata, base, "location");
}

Result<Namespace> OrMissing(Namespace name) {
  if (!CheckName(name)) return NoSuchNamespace(name);
  return name;
}

Result<TableName> OrMissing(Relation relation, TableName name) {
  if (!CheckName(name)) return NoSuch(relation, name);
  return name;
}

Status CheckReachable(const Namespace& name) {
  if (ToString(name).find('\x1f') == std::string::npos) return {};
  return BadArgument("A namespace level must not contain the byte 0x1F, which parts levels");
}

Result<TableName> IdentifierAt(const Json& object, std::string_view owner, const char* key) {
  GROWLER_RETURN_IF_ERROR(CheckMember(object, owner, key, JsonKind::kObject));
  TableName name;
  GROWLER_ASSIGN_OR_RETURN(name.parent, TextsAt(object.at(key), "An identifier", "namespace"));
  GROWLER_ASSIGN_OR_RETURN(name.name, TextAt(object.at(key), "An identifier", "name"));
  return name;
}

Result<bool> FlagAt(const Json& object, const char* key) {
  GROWLER_RETURN_IF_ERROR(
      CheckMember(object, kRequest, key, JsonKind::kBoolean, Presence::kOptional));
  return object.value(key, false);
}

HttpResponse Ok(const Json& body) { return {.body = Dump(body)}; }

Result<HttpResponse> NoContent(const Status& status) {
  GROWLER_RETURN_IF_ERROR(status);
  return HttpResponse{.status = 204};
}

HttpResponse PageReply(std::string_view key, const Listing& listing, std::string_view entry_start,
                       std::string_view entry_end) {
  const Json token = listing.next.empty() ? Json() : Json(ToPageToken(listing.next));
  std::string body = fmt::format(R"({{"next-page-token":{},"{}":[)", token.dump(), key);
  for (const std::string& name : listing.names) {
    body.append(entry_start).append(Dump(name)).append(entry_end) += ',';
  }
  if (!listing.names.empty()) body.pop_back();
  body += "]}";
  return {.body = std::move(body)};
}

}  // namespace growler::catalog::rest
