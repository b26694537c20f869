// S3's errors, as Errors and as replies.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "core/codec/http.h"
#include "growler/result.h"

namespace growler::s3 {

enum class Code : std::uint8_t {
  kAccessDenied,
  kAuthorizationHeaderMalformed,
  kAuthorizationQueryParametersError,
  kBadDigest,
  kBucketAlreadyOwnedByYou,
  kBucketNotEmpty,
  kConditionalRequestConflict,
  kEntityTooLarge,
  kEntityTooSmall,
  kIllegalLocationConstraintException,
  kIncompleteBody,
  kInternalError,
  kInvalidArgument,
  kInvalidBucketName,
  kInvalidDigest,
  kInvalidLocationConstraint,
  kInvalidPart,
  kInvalidPartNumber,
  kInvalidPartOrder,
  kInvalidRange,
  kInvalidRequest,
  kInvalidStorageClass,
  kInvalidTag,
  kInvalidUri,
  kKeyTooLongError,
  kMalformedTrailerError,
  kMalformedXml,
  kMaxMessageLengthExceeded,
  kMetadataTooLarge,
  kMethodNotAllowed,
  kMissingContentLength,
  kNoSuchBucket,
  kNoSuchKey,
  kNoSuchTagSet,
  kNoSuchUpload,
  kNotImplemented,
  kPreconditionFailed,
  kRequestTimeTooSkewed,
  kRequestTimeout,
  kSignatureDoesNotMatch,
  kSlowDown,
  kTooManyTags,
  kXAmzContentSha256Mismatch,
};

// The name and text of an element that follows the message.
using Field = std::pair<std::string_view, std::string>;

// With S3's usual message for that code.
Failure Refuse(Code code, std::initializer_list<Field> fields = {});
Failure Refuse(Code code, std::string message, std::initializer_list<Field> fields = {});
Failure InvalidArgument(std::string message, std::string_view name, std::string_view value);
// For what S3 offers and Growler does not, as in "versioning".
Failure Unserved(std::string_view feature);

// In all of these, an error that did not come from Refuse is an InternalError.
std::string_view CodeNameOf(const Error& error);
bool HasCode(const Error& error, Code code);
// The feature that Unserved was given, or nothing.
std::string_view UnservedFeatureOf(const Error& error);
HttpResponse ResponseTo(const Error& error);

}  // namespace growler::s3
