// S3's requests and replies, as a timeline shows them.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "sim/services/s3/simulated_s3.h"

namespace growler::sim {

// A larger object is never taken for text.
inline constexpr std::size_t kMaxTextBytes = 256 * kKiB;

bool IsText(std::string_view bytes);

std::string DescribeS3Request(const S3Message& message);
std::string DescribeS3Reply(const s3::Request& request, const Result<HttpResponse>& reply);

}  // namespace growler::sim
