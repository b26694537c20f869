#include "core/s3/storage/content.h"

#include <algorithm>

#include "core/s3/storage/records.h"

namespace growler::s3 {

Content Content::Of(const stored::Object& object, std::uint64_t begin, std::uint64_t end) {
  Content content{.size = end - begin};
  std::uint64_t start = 0;
  for (const stored::Extent& extent : object.extents()) {
    const std::uint64_t from = std::max(begin, start);
    const std::uint64_t to = std::min(end, start + extent.size());
    if (from < to) content.spans.push_back({extent.body(), from - start, to - start});
    start += extent.size();
  }
  return content;
}

Result<std::string> ContentReader::Next() {
  if (next_ == content_.spans.size()) return "";
  Content::Span& span = content_.spans[next_];
  GROWLER_ASSIGN_OR_RETURN(std::optional<std::string> chunk,
                           storage_.Get(layout_.Chunk(span.body, span.begin / kChunkBytes)));
  const std::size_t from = span.begin % kChunkBytes;
  const std::size_t size = std::min<std::uint64_t>(kChunkBytes - from, span.end - span.begin);
  if (!chunk || chunk->size() < from + size)
    return Fail(ErrorCode::kCorruption, "Some of an object's stored bytes are missing");
  chunk->resize(from + size);
  chunk->erase(0, from);
  span.begin += size;
  if (span.begin == span.end) ++next_;
  return std::move(*chunk);
}

}  // namespace growler::s3
