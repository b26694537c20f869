#include "store/memory/memory_tree.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <tuple>
#include <utility>

#include <boost/endian/conversion.hpp>

#include "core/base/check.h"
#include "store/memory/memory_entry.h"

namespace growler {
namespace {

using TreeNode = MemoryTree::Node;
using NodeRef = boost::intrusive_ptr<TreeNode>;

// A wider node would make the tree lower, but cost more to copy.
constexpr std::size_t kNodeSlots = 16;

// The first 24 bytes of a key, as numbers. They reach past the hash in an item's key, so a search
// seldom has to follow a pointer to compare.
struct KeyHead {
  KeyHead() = default;
  explicit KeyHead(std::string_view key) {
    std::array<unsigned char, sizeof words> bytes{};
    key.copy(reinterpret_cast<char*>(bytes.data()), bytes.size());
    for (std::size_t i = 0; i < words.size(); ++i) {
      words[i] = boost::endian::load_big_u64(&bytes[i * sizeof(std::uint64_t)]);
    }
  }

  std::array<std::uint64_t, 3> words{};
};

struct SoughtKey {
  explicit SoughtKey(std::string_view whole) : head(whole), key(whole) {}

  KeyHead head;
  std::string_view key;
};

// In a leaf, an entry. Elsewhere a child, and an entry without a value that no key of the child is
// below. That of a node's first child is never looked at.
struct TreeSlot {
  KeyHead head;
  MemoryEntry::Ref entry;
  NodeRef child;

  [[nodiscard]] int Compare(const SoughtKey& sought) const {
    for (std::size_t i = 0; i < head.words.size(); ++i) {
      if (head.words[i] != sought.head.words[i])
        return head.words[i] < sought.head.words[i] ? -1 : 1;
    }
    return entry->key().compare(sought.key);
  }
};

}  // namespace

// A node that empties is removed. Sparse ones are not merged, which keeps erasing a range simple.
struct MemoryTree::Node {
  [[nodiscard]] bool is_leaf() const { return level == 0; }
  [[nodiscard]] bool is_full() const { return size == slots.size(); }
  [[nodiscard]] bool is_shared() const { return references.load(std::memory_order_acquire) > 1; }

  // The keys of one partition have one head. Fetching them together costs as much as fetching one.
  void PrefetchTies(const SoughtKey& key) const {
    for (std::size_t i = 0; i < size; ++i) {
      if (slots[i].head.words[2] == key.head.words[2]) __builtin_prefetch(slots[i].entry.get());
    }
  }

  // In a leaf, the first slot that is not below the key.
  [[nodiscard]] std::size_t PlaceOf(const SoughtKey& key) const {
    GROWLER_CHECK(is_leaf());
    PrefetchTies(key);
    const auto below = [&key](const TreeSlot& slot) { return slot.Compare(key) < 0; };
    return std::partition_point(slots.begin(), slots.begin() + size, below) - slots.begin();
  }

  [[nodiscard]] std::size_t ChildFor(const SoughtKey& key) const {
    GROWLER_CHECK(!is_leaf() && size > 0);
    PrefetchTies(key);
    const auto reached = [&key](const TreeSlot& slot) { return slot.Compare(key) <= 0; };
    const auto* second = slots.begin() + 1;
    return std::partition_point(second, slots.begin() + size, reached) - second;
  }

  void Insert(std::size_t place, TreeSlot slot) {
    GROWLER_CHECK(!is_shared());
    GROWLER_CHECK(place <= size && !is_full());
    GROWLER_CHECK(slot.child ? slot.child->level + 1 == level : is_leaf());
    GROWLER_CHECK(is_leaf() || place > 0);
    std::move_backward(slots.begin() + place, slots.begin() + size, slots.begin() + size + 1);
    slots[place] = std::move(slot);
    ++size;
  }

  void Remove(std::size_t first, std::size_t end) {
    if (first >= end) return;
    GROWLER_CHECK(!is_shared());
    GROWLER_CHECK(end <= size);
    auto* kept_end = std::move(slots.begin() + end, slots.begin() + size, slots.begin() + first);
    std::fill(kept_end, slots.begin() + size, TreeSlot());
    size -= end - first;
  }

  std::size_t level = 0;
  std::size_t size = 0;
  mutable std::atomic<std::size_t> references = 0;
  std::array<TreeSlot, kNodeSlots> slots;
};

void intrusive_ptr_add_ref(const TreeNode* node) {
  node->references.fetch_add(1, std::memory_order_relaxed);
}

void intrusive_ptr_release(const TreeNode* node) {
  if (node->references.fetch_sub(1, std::memory_order_acq_rel) == 1) delete node;
}

namespace {

// The node, or a copy in its place if another tree can reach it. Its parent comes first.
TreeNode& Unshared(NodeRef& node) {
  if (node->is_shared()) {
    node = new TreeNode{node->level, node->size, 0, node->slots};
  }
  return *node;
}

// Moves the upper half of an unshared node to a new one, and gives the parent's slot for that.
TreeSlot SplitOff(TreeNode& full) {
  GROWLER_CHECK(full.is_full() && !full.is_shared());
  constexpr std::size_t kHalf = kNodeSlots / 2;
  const TreeSlot& middle = full.slots[kHalf];
  GROWLER_CHECK(full.slots[kHalf - 1].entry->key() < middle.entry->key());
  TreeSlot upper{middle.head, MemoryEntry::Of(middle.entry->key(), ""),
                 new TreeNode{full.level, kHalf}};
  std::move(full.slots.begin() + kHalf, full.slots.end(), upper.child->slots.begin());
  full.size = kHalf;
  return upper;
}

void EraseBetween(NodeRef& reference, const SoughtKey& begin, const SoughtKey& end) {
  TreeNode& node = Unshared(reference);
  if (node.is_leaf()) return node.Remove(node.PlaceOf(begin), node.PlaceOf(end));
  const auto erase_in = [&](std::size_t place) {
    EraseBetween(node.slots[place].child, begin, end);
    if (node.slots[place].child->size == 0) node.Remove(place, place + 1);
  };
  const std::size_t first = node.ChildFor(begin);
  const std::size_t last = node.ChildFor(end);
  GROWLER_CHECK(first <= last);
  erase_in(last);
  if (first == last) return;
  node.Remove(first + 1, last);
  erase_in(first);
}

// The key must be there.
void EraseOne(NodeRef& reference, const SoughtKey& key) {
  TreeNode& node = Unshared(reference);
  const std::size_t place = node.is_leaf() ? node.PlaceOf(key) : node.ChildFor(key);
  GROWLER_CHECK(place < node.size);
  GROWLER_CHECK(!node.is_leaf() || node.slots[place].Compare(key) == 0);
  NodeRef& child = node.slots[place].child;
  if (child) EraseOne(child, key);
  if (!child || child->size == 0) node.Remove(place, place + 1);
}

void DropSpareLevels(NodeRef& root) {
  while (!root->is_leaf() && root->size == 1) root = NodeRef(root->slots[0].child);
  if (root->size == 0) root.reset();
}

const MemoryEntry* EntryOf(const TreeNode* node, const SoughtKey& key) {
  if (node == nullptr) return nullptr;
  while (!node->is_leaf()) node = node->slots[node->ChildFor(key)].child.get();
  const std::size_t place = node->PlaceOf(key);
  const bool is_there = place < node->size && node->slots[place].Compare(key) == 0;
  return is_there ? node->slots[place].entry.get() : nullptr;
}

struct TreeWalk {
  // Returns false once the visitor has had enough.
  [[nodiscard]] bool Through(const TreeNode& node) const {
    const std::size_t first = node.is_leaf() ? node.PlaceOf(begin) : node.ChildFor(begin);
    const std::size_t past = node.is_leaf() ? node.PlaceOf(end) : node.ChildFor(end) + 1;
    std::string buffer;
    for (std::size_t i = first; i < past; ++i) {
      const TreeSlot& slot =
          node.slots[direction == Direction::kForward ? i : first + past - 1 - i];
      if (!(slot.child ? Through(*slot.child)
                       : visit(slot.entry->key(), slot.entry->value(buffer)))) {
        return false;
      }
    }
    return true;
  }

  SoughtKey begin;
  SoughtKey end;
  Direction direction;
  const StorageReader::Visitor& visit;
};

}  // namespace

std::optional<std::string> MemoryTree::Find(std::string_view key) const {
  const MemoryEntry* entry = EntryOf(root_.get(), SoughtKey(key));
  if (entry == nullptr) return std::nullopt;
  std::string buffer;
  const std::string_view value = entry->value(buffer);
  return buffer.empty() ? std::string(value) : std::move(buffer);
}

void MemoryTree::Walk(const KeyRange& range, Direction direction,
                      const StorageReader::Visitor& visit) const {
  if (!root_) return;
  std::ignore =
      TreeWalk{SoughtKey(range.begin), SoughtKey(range.end), direction, visit}.Through(*root_);
}

std::size_t MemoryTree::height() const { return root_ ? root_->level + 1 : 0; }

// Full nodes are split on the way down. So each step that allocates leaves the same contents.
void MemoryTree::Put(std::string_view key, std::string_view value) {
  MemoryEntry::Ref entry = MemoryEntry::Of(key, value);
  const SoughtKey sought(key);
  if (!root_) root_ = new Node;
  if (root_->is_full()) {
    const NodeRef above(new Node{root_->level + 1, 1});
    above->slots[0].child = std::exchange(root_, above);
  }
  Node* node = &Unshared(root_);
  while (!node->is_leaf()) {
    std::size_t place = node->ChildFor(sought);
    if (Node& child = Unshared(node->slots[place].child); child.is_full()) {
      node->Insert(place + 1, SplitOff(child));
      place = node->ChildFor(sought);
    }
    GROWLER_CHECK(node->slots[place].child->level + 1 == node->level);
    node = node->slots[place].child.get();
  }
  const std::size_t place = node->PlaceOf(sought);
  if (place < node->size && node->slots[place].Compare(sought) == 0) {
    node->slots[place].entry = std::move(entry);
  } else {
    node->Insert(place, {sought.head, std::move(entry)});
  }
}

void MemoryTree::Erase(std::string_view key) {
  const SoughtKey sought(key);
  if (EntryOf(root_.get(), sought) == nullptr) return;
  EraseOne(root_, sought);
  DropSpareLevels(root_);
}

void MemoryTree::EraseRange(std::string_view begin, std::string_view end) {
  if (!root_ || begin >= end) return;
  EraseBetween(root_, SoughtKey(begin), SoughtKey(end));
  DropSpareLevels(root_);
}

}  // namespace growler
