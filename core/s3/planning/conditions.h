// The conditional headers.
#pragma once

#include <optional>
#include <string_view>

#include "core/s3/planning/planner.h"

namespace growler::s3 {

// The name of the first header that does not hold for a read, or nothing. With `of_source`, they
// are those that start with x-amz-copy-source-.
std::string_view FailedReadCondition(const PlanContext& context, const stored::Object& object,
                                     bool of_source);
// Whether a GET then answers 304.
bool MeansNotModified(std::string_view header);

// For a put, a copy and a completion. The first refuses the headers that S3 does not take there.
Status CheckWriteHeaders(const Request& request);
Status CheckWriteCondition(const Request& request, const std::optional<stored::Object>& object);
// For a delete. An empty `etag` asks for nothing.
Status CheckDeleteCondition(std::string_view etag, std::string_view key,
                            const std::optional<stored::Object>& object);

Failure PreconditionFailed(std::string_view header);
// The header that makes a write conditional, or nothing.
std::string_view WriteConditionOf(const Request& request);
// For such a write, once another has overtaken it.
Failure Overtaken(const Request& request);

}  // namespace growler::s3
