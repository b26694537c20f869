#include "core/s3/wire/errors.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "core/s3/wire/xml.h"

namespace growler::s3 {
namespace {

struct CodeInfo {
  std::string_view name;
  int status;
  std::string_view message;
};

// In the order of Code.
constexpr auto kCodes = std::to_array<CodeInfo>({
    {"AccessDenied", 403, "Access Denied"},
    {"AuthorizationHeaderMalformed", 400},
    {"AuthorizationQueryParametersError", 400},
    {"BadDigest", 400, "The Content-MD5 you specified did not match what we received."},
    {"BucketAlreadyOwnedByYou", 409,
     "Your previous request to create the named bucket succeeded and you already own it."},
    {"BucketNotEmpty", 409, "The bucket you tried to delete is not empty"},
    {"ConditionalRequestConflict", 409,
     "The conditional request cannot succeed due to a conflicting operation against this "
     "resource."},
    {"EntityTooLarge", 400, "Your proposed upload exceeds the maximum allowed size"},
    {"EntityTooSmall", 400, "Your proposed upload is smaller than the minimum allowed size"},
    {"IllegalLocationConstraintException", 400},
    {"IncompleteBody", 400,
     "You did not provide the number of bytes specified by the Content-Length HTTP header"},
    {"InternalError", 500, "We encountered an internal error. Please try again."},
    {"InvalidArgument", 400},
    {"InvalidBucketName", 400, "The specified bucket is not valid."},
    {"InvalidDigest", 400, "The Content-MD5 you specified was invalid."},
    {"InvalidLocationConstraint", 400, "The specified location-constraint is not valid"},
    {"InvalidPart", 400,
     "One or more of the specified parts could not be found.  The part may not have been "
     "uploaded, or the specified entity tag may not match the part's entity tag."},
    {"InvalidPartNumber", 416, "The requested partnumber is not satisfiable"},
    {"InvalidPartOrder", 400,
     "The list of parts was not in ascending order. Parts must be ordered by part number."},
    {"InvalidRange", 416, "The requested range is not satisfiable"},
    {"InvalidRequest", 400},
    {"InvalidStorageClass", 400, "The storage class you specified is not valid"},
    {"InvalidTag", 400},
    {"InvalidURI", 400, "Couldn't parse the specified URI."},
    {"KeyTooLongError", 400, "Your key is too long"},
    {"MalformedTrailerError", 400,
     "The request contained trailing data that was not well-formed or did not conform to our "
     "published schema."},
    {"MalformedXML", 400,
     "The XML you provided was not well-formed or did not validate against our published schema"},
    {"MaxMessageLengthExceeded", 400, "Your request was too big."},
    {"MetadataTooLarge", 400, "Your metadata headers exceed the maximum allowed metadata size"},
    {"MethodNotAllowed", 405, "The specified method is not allowed against this resource."},
    {"MissingContentLength", 411, "You must provide the Content-Length HTTP header."},
    {"NoSuchBucket", 404, "The specified bucket does not exist"},
    {"NoSuchKey", 404, "The specified key does not exist."},
    {"NoSuchTagSet", 404, "The TagSet does not exist"},
    {"NoSuchUpload", 404,
     "The specified upload does not exist. The upload ID may be invalid, or the upload may have "
     "been aborted or completed."},
    {"NotImplemented", 501, "A header you provided implies functionality that is not implemented"},
    {"PreconditionFailed", 412, "At least one of the pre-conditions you specified did not hold"},
    {"RequestTimeTooSkewed", 403,
     "The difference between the request time and the current time is too large."},
    {"RequestTimeout", 400},
    {"SignatureDoesNotMatch", 403},
    {"SlowDown", 503, "Please reduce your request rate."},
    {"BadRequest", 400, "Object tags cannot be greater than 10"},
    {"XAmzContentSHA256Mismatch", 400,
     "The provided 'x-amz-content-sha256' header does not match what was computed."},
});
static_assert(kCodes.size() == static_cast<std::size_t>(Code::kXAmzContentSha256Mismatch) + 1);

constexpr std::string_view kUnservedStart = "Growler does not implement ";

const CodeInfo& InfoOf(Code code) { return kCodes.at(static_cast<std::size_t>(code)); }

bool IsOwn(const Error& error) {
  return error.code == ErrorCode::kRefused && !error.reasons.empty();
}

}  // namespace

Failure Refuse(Code code, std::initializer_list<Field> fields) {
  return Refuse(code, std::string(InfoOf(code).message), fields);
}

// The first reason names the code, and each other is a field.
Failure Refuse(Code code, std::string message, std::initializer_list<Field> fields) {
  Error error{ErrorCode::kRefused, std::move(message)};
  error.reasons.push_back({std::string(InfoOf(code).name)});
  for (const auto& [name, text] : fields) error.reasons.push_back({std::string(name), text});
  return Failure(std::move(error));
}

Failure InvalidArgument(std::string message, std::string_view name, std::string_view value) {
  return Refuse(Code::kInvalidArgument, std::move(message),
                {{"ArgumentName", std::string(name)}, {"ArgumentValue", std::string(value)}});
}

Failure Unserved(std::string_view feature) {
  return Refuse(Code::kNotImplemented, fmt::format("{}S3's {}", kUnservedStart, feature));
}

std::string_view CodeNameOf(const Error& error) {
  return IsOwn(error) ? error.reasons.front().code : InfoOf(Code::kInternalError).name;
}

bool HasCode(const Error& error, Code code) { return CodeNameOf(error) == InfoOf(code).name; }

std::string_view UnservedFeatureOf(const Error& error) {
  const std::string_view message = error.message;
  return message.starts_with(kUnservedStart) ? message.substr(kUnservedStart.size()) : "";
}

HttpResponse ResponseTo(const Error& error) {
  const CodeInfo& info = *std::ranges::find(kCodes, CodeNameOf(error), &CodeInfo::name);
  XmlWriter xml("Error", XmlWriter::kNoNamespace);
  xml.Add("Code", info.name).Add("Message", error.message);
  for (std::size_t i = 1; IsOwn(error) && i < error.reasons.size(); ++i)
    xml.Add(error.reasons[i].code, error.reasons[i].message);
  return xml.Response(info.status);
}

}  // namespace growler::s3
