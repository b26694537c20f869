#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <string_view>
#include <unordered_map>

#include "core/expression/tree.h"
#include "growler/result.h"

namespace growler::expression {

// Parsed expressions by their text, since programs send the same few again and again. Thread-safe.
class Cache {
 public:
  Result<std::shared_ptr<const Tree>> Parse(Grammar grammar, std::string_view text);

 private:
  struct Shelf {
    std::mutex mutex;
    // The keys point into the trees.
    std::unordered_map<std::string_view, std::shared_ptr<const Tree>> trees;
    std::size_t text_bytes = 0;
  };

  std::array<Shelf, 3> shelves_;  // By Grammar.
};

}  // namespace growler::expression
