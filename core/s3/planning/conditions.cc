#include "core/s3/planning/conditions.h"

#include <algorithm>
#include <string>

#include "core/base/text.h"
#include "core/codec/calendar.h"

namespace growler::s3 {
namespace {

// S3 needs neither of the quotes.
bool IsAmong(std::string_view etag, std::string_view list) {
  while (!list.empty()) {
    std::string_view each = TakeUntil(",", list);
    each.remove_prefix(std::min(each.size(), each.find_first_not_of(' ')));
    each = each.substr(0, each.find_last_not_of(' ') + 1);
    if (each == "*") return true;
    if (each.starts_with('"')) each.remove_prefix(1);
    if (each.ends_with('"')) each.remove_suffix(1);
    if (each == etag) return true;
  }
  return false;
}

Failure UnservedCondition(std::string header, std::string cause) {
  return Refuse(Code::kNotImplemented,
                {{"Header", std::move(header)}, {"additionalMessage", std::move(cause)}});
}

}  // namespace

// RFC 9110: a date counts only without the ETag's header, and not if it is malformed.
std::string_view FailedReadCondition(const PlanContext& context, const stored::Object& object,
                                     bool of_source) {
  const auto name_of = [of_source](std::string_view name) {
    return of_source ? name : name.substr(name.find("If-"));
  };
  const auto time_in = [&](std::string_view name) -> std::optional<std::int64_t> {
    const auto time = ParseHttpDate(context.request.Header(name));
    return time ? std::optional(time->time_since_epoch().count()) : std::nullopt;
  };
  const std::string_view match = name_of("x-amz-copy-source-If-Match");
  const std::string_view unmodified = name_of("x-amz-copy-source-If-Unmodified-Since");
  const std::string_view none_match = name_of("x-amz-copy-source-If-None-Match");
  const std::string_view modified = name_of("x-amz-copy-source-If-Modified-Since");
  if (const std::string_view etags = context.request.Header(match); !etags.empty()) {
    if (!IsAmong(object.etag(), etags)) return match;
  } else if (const auto time = time_in(unmodified); time && object.modified() > *time) {
    return unmodified;
  }
  if (const std::string_view etags = context.request.Header(none_match); !etags.empty())
    return IsAmong(object.etag(), etags) ? none_match : "";
  const auto time = time_in(modified);
  return time && object.modified() <= *time && *time <= context.seconds() ? modified : "";
}

bool MeansNotModified(std::string_view header) {
  return header == "If-None-Match" || header == "If-Modified-Since";
}

Status CheckWriteHeaders(const Request& request) {
  const std::string_view match = request.Header("If-Match");
  const std::string_view none_match = request.Header("If-None-Match");
  if (!match.empty() && !none_match.empty()) {
    return UnservedCondition("If-Match,If-None-Match",
                             "Multiple conditional request headers present in the request");
  }
  if (match != "*" && (none_match.empty() || none_match == "*")) return {};
  const std::string header(WriteConditionOf(request));
  return UnservedCondition(
      header, fmt::format("We don't accept the provided value of {} header for this API", header));
}

Status CheckWriteCondition(const Request& request, const std::optional<stored::Object>& object) {
  if (object && !request.Header("If-None-Match").empty())
    return PreconditionFailed("If-None-Match");
  return CheckDeleteCondition(request.Header("If-Match"), request.key, object);
}

Status CheckDeleteCondition(std::string_view etag, std::string_view key,
                            const std::optional<stored::Object>& object) {
  if (etag.empty()) return {};
  if (!object) return NoSuchKey(key);
  return IsAmong(object->etag(), etag) ? Status() : PreconditionFailed("If-Match");
}

Failure PreconditionFailed(std::string_view header) {
  return Refuse(Code::kPreconditionFailed, {{"Condition", std::string(header)}});
}

std::string_view WriteConditionOf(const Request& request) {
  using enum Operation;
  const Operation operation = request.operation;
  const bool puts =
      operation == kPutObject || operation == kCopyObject || operation == kCompleteMultipartUpload;
  if (puts && !request.Header("If-None-Match").empty()) return "If-None-Match";
  const bool may_match = puts || operation == kDeleteObject;
  return may_match && !request.Header("If-Match").empty() ? "If-Match" : "";
}

Failure Overtaken(const Request& request) {
  return Refuse(Code::kConditionalRequestConflict,
                {{"Condition", std::string(WriteConditionOf(request))}, {"Key", request.key}});
}

}  // namespace growler::s3
