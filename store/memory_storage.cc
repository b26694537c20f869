#include "store/memory_storage.h"

#include <cstdint>
#include <utility>

namespace growler {

struct MemoryEntry {
  std::string key;
  std::string value;
};

// A node of a treap: a search tree by key and a heap by priority. The priorities are random, so
// the depth, and with it every recursion here, is logarithmic whatever the keys. Nodes never
// change; a write copies those on its way.
struct MemoryNode {
  std::shared_ptr<const MemoryEntry> entry;
  std::uint64_t priority = 0;
  MemoryStorage::State left;
  MemoryStorage::State right;
};

namespace {

using Tree = MemoryStorage::State;
using EntryRef = std::shared_ptr<const MemoryEntry>;

Tree NewNode(EntryRef entry, std::uint64_t priority, Tree left, Tree right) {
  return std::make_shared<const MemoryNode>(
      MemoryNode{std::move(entry), priority, std::move(left), std::move(right)});
}

Tree WithLeft(const Tree& node, Tree left) {
  return left == node->left ? node
                            : NewNode(node->entry, node->priority, std::move(left), node->right);
}

Tree WithRight(const Tree& node, Tree right) {
  return right == node->right ? node
                              : NewNode(node->entry, node->priority, node->left, std::move(right));
}

// The keys below `key`, and the rest.
std::pair<Tree, Tree> Split(const Tree& tree, std::string_view key) {
  if (!tree) return {};
  if (tree->entry->key < key) {
    auto [below, rest] = Split(tree->right, key);
    return {WithRight(tree, std::move(below)), std::move(rest)};
  }
  auto [below, rest] = Split(tree->left, key);
  return {std::move(below), WithLeft(tree, std::move(rest))};
}

// Every key of `low` is below every key of `high`.
Tree Join(const Tree& low, const Tree& high) {
  if (!low || !high) return low ? low : high;
  return low->priority > high->priority ? WithRight(low, Join(low->right, high))
                                        : WithLeft(high, Join(low, high->left));
}

const MemoryNode* Find(const MemoryNode* node, std::string_view key) {
  while (node != nullptr) {
    const int order = key.compare(node->entry->key);
    if (order == 0) break;
    node = (order < 0 ? node->left : node->right).get();
  }
  return node;
}

// If the key is in the tree, `priority` must be the one it has.
Tree Put(const Tree& tree, const EntryRef& entry, std::uint64_t priority) {
  if (!tree || priority > tree->priority) {
    auto [below, above] = Split(tree, entry->key);
    return NewNode(entry, priority, std::move(below), std::move(above));
  }
  const int order = entry->key.compare(tree->entry->key);
  if (order == 0) return NewNode(entry, priority, tree->left, tree->right);
  return order < 0 ? WithLeft(tree, Put(tree->left, entry, priority))
                   : WithRight(tree, Put(tree->right, entry, priority));
}

Tree Erase(const Tree& tree, std::string_view key) {
  if (!tree) return tree;
  const int order = key.compare(tree->entry->key);
  if (order == 0) return Join(tree->left, tree->right);
  return order < 0 ? WithLeft(tree, Erase(tree->left, key))
                   : WithRight(tree, Erase(tree->right, key));
}

// Returns false once the visitor has had enough.
bool Walk(const MemoryNode* node, const KeyRange& range, Direction direction,
          const StorageReader::Visitor& visit) {
  if (node == nullptr) return true;
  const MemoryEntry& entry = *node->entry;
  if (entry.key < range.begin) return Walk(node->right.get(), range, direction, visit);
  if (entry.key >= range.end) return Walk(node->left.get(), range, direction, visit);
  const bool forward = direction == Direction::kForward;
  return Walk((forward ? node->left : node->right).get(), range, direction, visit) &&
         visit(entry.key, entry.value) &&
         Walk((forward ? node->right : node->left).get(), range, direction, visit);
}

}  // namespace

MemoryStorage::State MemoryStorage::Save() const {
  const std::lock_guard lock(root_mutex_);
  return root_;
}

void MemoryStorage::Restore(State state) {
  const std::lock_guard lock(write_mutex_);
  Publish(std::move(state));
}

Result<std::optional<std::string>> MemoryStorage::Get(std::string_view key) const {
  const Tree tree = Save();
  const MemoryNode* node = Find(tree.get(), key);
  return node == nullptr ? std::nullopt : std::optional(node->entry->value);
}

Status MemoryStorage::Scan(const KeyRange& range, Direction direction, const Visitor& visit) const {
  Walk(Save().get(), range, direction, visit);
  return {};
}

std::unique_ptr<StorageReader> MemoryStorage::Snapshot() const {
  return std::make_unique<MemoryStorage>(Save());
}

Status MemoryStorage::Write(WriteBatch batch) {
  const std::lock_guard lock(write_mutex_);
  Tree tree = Save();
  for (auto& [kind, key, operand] : std::move(batch).Take()) {
    if (kind == WriteBatch::Kind::kPut) {
      const MemoryNode* old = Find(tree.get(), key);
      const std::uint64_t priority = old != nullptr ? old->priority : priorities_.Next();
      tree =
          Put(tree,
              std::make_shared<const MemoryEntry>(MemoryEntry{std::move(key), std::move(operand)}),
              priority);
    } else if (kind == WriteBatch::Kind::kDelete) {
      tree = Erase(tree, key);
    } else {
      tree = Join(Split(tree, key).first, Split(tree, operand).second);
    }
  }
  Publish(std::move(tree));
  return {};
}

// Swaps rather than assigns, so that the old tree is freed after the readers' lock is released.
void MemoryStorage::Publish(State root) {
  const std::lock_guard lock(root_mutex_);
  root_.swap(root);
}

}  // namespace growler
