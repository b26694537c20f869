#include "growler/result.h"

namespace growler {

std::string_view NameOf(ErrorCode code) {
  switch (code) {
    case ErrorCode::kValidation:
      return "ValidationException";
    case ErrorCode::kSerialization:
      return "SerializationException";
    case ErrorCode::kUnknownOperation:
      return "UnknownOperationException";
    case ErrorCode::kResourceNotFound:
      return "ResourceNotFoundException";
    case ErrorCode::kResourceInUse:
      return "ResourceInUseException";
    case ErrorCode::kLimitExceeded:
      return "LimitExceededException";
    case ErrorCode::kConditionalCheckFailed:
      return "ConditionalCheckFailedException";
    case ErrorCode::kTransactionCanceled:
      return "TransactionCanceledException";
    case ErrorCode::kTransactionConflict:
      return "TransactionConflictException";
    case ErrorCode::kTransactionInProgress:
      return "TransactionInProgressException";
    case ErrorCode::kIdempotentParameterMismatch:
      return "IdempotentParameterMismatchException";
    case ErrorCode::kProvisionedThroughputExceeded:
      return "ProvisionedThroughputExceededException";
    case ErrorCode::kThrottling:
      return "ThrottlingException";
    case ErrorCode::kRequestLimitExceeded:
      return "RequestLimitExceeded";
    case ErrorCode::kInternalServerError:
      return "InternalServerError";
    case ErrorCode::kUnreachable:
      return "UnreachableException";
    case ErrorCode::kNoReply:
      return "NoReplyException";
    case ErrorCode::kRefused:
      return "RefusedException";
    case ErrorCode::kFileNotFound:
      return "FileNotFoundException";
    case ErrorCode::kFileExists:
      return "FileExistsException";
    case ErrorCode::kIo:
      return "IOException";
    case ErrorCode::kCorruption:
      return "CorruptionException";
    case ErrorCode::kInvalidArgument:
      return "IllegalArgumentException";
    case ErrorCode::kNoSuchNamespace:
      return "NoSuchNamespaceException";
    case ErrorCode::kNoSuchTable:
      return "NoSuchTableException";
    case ErrorCode::kAlreadyExists:
      return "AlreadyExistsException";
    case ErrorCode::kNamespaceNotEmpty:
      return "NamespaceNotEmptyException";
    case ErrorCode::kCommitFailed:
      return "CommitFailedException";
    case ErrorCode::kOutcomeUnknown:
      return "CommitStateUnknownException";
  }
  return "UnknownError";
}

}  // namespace growler
