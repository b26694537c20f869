#pragma once

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <utility>

#include "core/base/check.h"

namespace growler::engine {

// A sorted map that costs O(1) to copy and O(log n) to change: an AVL tree whose nodes are shared
// between copies and never altered. An iterator lasts until its own copy is changed.
template <typename Key, typename Mapped>
class PersistentMap {
  struct Node;

 public:
  using Entry = std::pair<Key, Mapped>;

  class Iterator {
   public:
    Iterator() = default;
    Iterator(const Node* root, const Node* node) : root_(root), node_(node) {}

    const Entry& operator*() const { return *node_->entry; }
    const Entry* operator->() const { return node_->entry.get(); }
    Iterator& operator++() { return *this = FirstAbove(root_, node_->entry->first); }
    bool operator==(const Iterator& other) const { return node_ == other.node_; }

   private:
    const Node* root_ = nullptr;
    const Node* node_ = nullptr;
  };

  [[nodiscard]] Iterator begin() const {
    return {root_.get(), root_ ? Least(root_.get()) : nullptr};
  }
  [[nodiscard]] Iterator end() const { return {}; }
  [[nodiscard]] Iterator upper_bound(const auto& key) const { return FirstAbove(root_.get(), key); }
  [[nodiscard]] bool contains(const auto& key) const { return find(key) != end(); }

  [[nodiscard]] Iterator find(const auto& key) const {
    const Node* node = root_.get();
    while (node != nullptr) {
      const auto order = key <=> node->entry->first;
      if (order == 0) break;
      node = (order < 0 ? node->left : node->right).get();
    }
    return {root_.get(), node};
  }

  [[nodiscard]] const Mapped& at(const Key& key) const {
    const Iterator found = find(key);
    GROWLER_CHECK(found != end());
    return found->second;
  }

  void insert_or_assign(Key key, Mapped value) {
    root_ = With(root_, std::make_shared<const Entry>(std::move(key), std::move(value)));
  }
  void erase(const Key& key) { root_ = Without(root_, key); }

 private:
  using Tree = std::shared_ptr<const Node>;
  using SharedEntry = std::shared_ptr<const Entry>;

  struct Node {
    Tree left;
    SharedEntry entry;
    Tree right;
    int height = 1;
  };

  static int HeightOf(const Tree& tree) { return tree ? tree->height : 0; }

  static const Node* Least(const Node* node) { return node->left ? Least(node->left.get()) : node; }

  static Iterator FirstAbove(const Node* root, const auto& key) {
    const Node* above = nullptr;
    for (const Node* node = root; node != nullptr;) {
      const bool is_above = key < node->entry->first;
      if (is_above) above = node;
      node = (is_above ? node->left : node->right).get();
    }
    return {root, above};
  }

  static Tree Join(const Tree& left, const SharedEntry& entry, const Tree& right) {
    GROWLER_CHECK(std::abs(HeightOf(left) - HeightOf(right)) <= 1);
    return std::make_shared<const Node>(
        Node{left, entry, right, 1 + std::max(HeightOf(left), HeightOf(right))});
  }

  // The heights of the two sides may differ by two.
  static Tree Balance(const Tree& left, const SharedEntry& entry, const Tree& right) {
    GROWLER_CHECK(std::abs(HeightOf(left) - HeightOf(right)) <= 2);
    if (HeightOf(left) > HeightOf(right) + 1) {
      const Tree& inner = left->right;
      if (HeightOf(inner) <= HeightOf(left->left))
        return Join(left->left, left->entry, Join(inner, entry, right));
      return Join(Join(left->left, left->entry, inner->left), inner->entry,
                  Join(inner->right, entry, right));
    }
    if (HeightOf(right) > HeightOf(left) + 1) {
      const Tree& inner = right->left;
      if (HeightOf(inner) <= HeightOf(right->right))
        return Join(Join(left, entry, inner), right->entry, right->right);
      return Join(Join(left, entry, inner->left), inner->entry,
                  Join(inner->right, right->entry, right->right));
    }
    return Join(left, entry, right);
  }

  static Tree With(const Tree& tree, const SharedEntry& entry) {
    if (!tree) return Join(nullptr, entry, nullptr);
    const auto order = entry->first <=> tree->entry->first;
    if (order < 0) return Balance(With(tree->left, entry), tree->entry, tree->right);
    if (order > 0) return Balance(tree->left, tree->entry, With(tree->right, entry));
    return Join(tree->left, entry, tree->right);
  }

  static Tree Without(const Tree& tree, const Key& key) {
    if (!tree) return nullptr;
    const auto order = key <=> tree->entry->first;
    if (order < 0) return Balance(Without(tree->left, key), tree->entry, tree->right);
    if (order > 0) return Balance(tree->left, tree->entry, Without(tree->right, key));
    if (!tree->right) return tree->left;
    const SharedEntry& next = Least(tree->right.get())->entry;
    return Balance(tree->left, next, Without(tree->right, next->first));
  }

  Tree root_;
};

}  // namespace growler::engine
