#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include <boost/smart_ptr/intrusive_ptr.hpp>

#include "core/model/storage.h"

namespace growler {

// A sorted map that costs O(1) to copy: a B+ tree whose copies share their nodes. A change copies
// the shared nodes on its way, and alters the others in place. As with a standard container, each
// copy may be used by a thread of its own.
class MemoryTree {
 public:
  struct Node;

  // These two and Put throw what LargeValue does.
  [[nodiscard]] std::optional<std::string> Find(std::string_view key) const;
  // The visitor must not change this copy.
  void Walk(const KeyRange& range, Direction direction, const StorageReader::Visitor& visit) const;
  // It grows with the logarithm of the keys that have been put.
  [[nodiscard]] std::size_t height() const;

  // If memory runs out, these two change nothing.
  void Put(std::string_view key, std::string_view value);
  void Erase(std::string_view key);
  // Its cost does not depend on how many keys go, as long as another copy holds them.
  void EraseRange(std::string_view begin, std::string_view end);

  // Whether one is a copy of the other, and neither has been changed since.
  bool operator==(const MemoryTree& other) const = default;

 private:
  boost::intrusive_ptr<Node> root_;  // Null if the tree is empty.
};

// NOLINTBEGIN(readability-identifier-naming): Boost's names.
void intrusive_ptr_add_ref(const MemoryTree::Node* node);
void intrusive_ptr_release(const MemoryTree::Node* node);
// NOLINTEND(readability-identifier-naming)

}  // namespace growler
