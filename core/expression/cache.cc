#include "core/expression/cache.h"

#include "core/base/check.h"
#include "core/expression/parser.h"
#include "core/model/limits.h"

namespace growler::expression {
namespace {

// A program that sends more text than this makes its expressions up as it goes, and no order of
// eviction would help it. So a full shelf is simply emptied.
constexpr std::size_t kMaxShelfBytes = 64 * kKiB;

}  // namespace

Result<std::shared_ptr<const Tree>> Cache::Parse(Grammar grammar, std::string_view text) {
  Shelf& shelf = shelves_.at(static_cast<std::size_t>(grammar));
  std::unique_lock lock(shelf.mutex);
  if (const auto found = shelf.trees.find(text); found != shelf.trees.end()) return found->second;

  lock.unlock();
  GROWLER_ASSIGN_OR_RETURN(std::shared_ptr<const Tree> tree, expression::Parse(grammar, text));
  lock.lock();
  if (shelf.text_bytes > kMaxShelfBytes) {
    shelf.trees.clear();
    shelf.text_bytes = 0;
  }
  if (shelf.trees.emplace(tree->text, tree).second) shelf.text_bytes += text.size();
  return tree;
}

}  // namespace growler::expression
