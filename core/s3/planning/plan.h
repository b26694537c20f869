#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/s3/planning/payload.h"
#include "core/s3/storage/content.h"

namespace growler::s3 {

// What a request would answer and write. Planning changes nothing that a client can see.
struct Plan {
  HttpResponse response;
  std::optional<Content> content;  // The response's body, if it is an object's.
  WriteBatch batch;
  std::vector<std::string> changed;  // The keys that the batch writes, but for chunks.
  Staging::Body staged;              // That the batch refers to.
  std::size_t listed = 0;            // The entries of a listing.
  std::size_t deletions = 0;         // The entries of a DeleteObjects.
  bool repeats_completion = false;   // Its upload was completed already.
};

// What a request is planned with, besides the stored records.
struct PlanOptions {
  Time now;
  std::uint64_t nonce = 0;  // For the id of a new multipart upload.
  std::size_t max_listed = 1000;
  std::size_t slowed_deletion = 0;  // The entry of a DeleteObjects, from 1, that gets SlowDown.
};

}  // namespace growler::s3
