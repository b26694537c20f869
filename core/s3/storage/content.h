#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/codec/http.h"
#include "core/s3/storage/layout.h"

namespace growler::s3 {

namespace stored {
class Object;
}

// A range of an object's bytes.
struct Content {
  struct Span {
    std::string body;
    std::uint64_t begin;
    std::uint64_t end;
  };

  static Content Of(const stored::Object& object, std::uint64_t begin, std::uint64_t end);

  std::vector<Span> spans;
  std::uint64_t size = 0;
};

// Reads it one chunk at a time.
class ContentReader final : public BodySource {
 public:
  // The storage must be a snapshot, or not change, and must outlive this.
  ContentReader(const StorageReader& storage, Layout layout, Content content)
      : storage_(storage), layout_(std::move(layout)), content_(std::move(content)) {}
  ContentReader(std::unique_ptr<StorageReader> snapshot, Layout layout, Content content)
      : ContentReader(*snapshot, std::move(layout), std::move(content)) {
    snapshot_ = std::move(snapshot);
  }

  [[nodiscard]] std::uint64_t size() const override { return content_.size; }
  Result<std::string> Next() override;

 private:
  const StorageReader& storage_;
  std::unique_ptr<StorageReader> snapshot_;
  Layout layout_;
  Content content_;
  std::size_t next_ = 0;  // Among the spans, each of which shrinks as it is read.
};

}  // namespace growler::s3
