#include "core/expression/document.h"

#include <algorithm>
#include <optional>

namespace growler::expression {
namespace {

// Works on a Value and on a const Value.
template <typename V>
V* Child(V& parent, const Step& step) {
  if (step.is_position()) {
    auto* list = parent.template As<List>();
    return list != nullptr && step.position < list->size() ? &(*list)[step.position] : nullptr;
  }
  auto* map = parent.template As<Item>();
  return map != nullptr ? map->Find(step.name) : nullptr;
}

auto* Descend(auto& item, std::span<const Step> path) {
  auto* value = item.Find(path.front().name);
  for (const Step& step : path.subspan(1)) {
    if (value != nullptr) value = Child(*value, step);
  }
  return value;
}

// Removes and returns the leading paths that agree on their step at `depth`.
std::span<const Path> TakeGroup(std::span<const Path>& paths, std::size_t depth) {
  const Step& step = paths.front()[depth];
  const auto end = std::ranges::find_if(paths, [&](const Path& p) { return p[depth] != step; });
  const std::span<const Path> group(paths.begin(), end);
  paths = paths.subspan(group.size());
  return group;
}

// All of `paths` lead to `value` in `depth` steps.
std::optional<Value> Pick(const Value* value, std::span<const Path> paths, std::size_t depth) {
  if (value == nullptr) return std::nullopt;
  if (paths.front().size() == depth) return *value;
  List list;
  Item map;
  while (!paths.empty()) {
    const Step& step = paths.front()[depth];
    std::optional<Value> part = Pick(Child(*value, step), TakeGroup(paths, depth), depth + 1);
    if (!part) continue;
    if (step.is_position()) {
      list.push_back(std::move(*part));
    } else {
      map.Set(std::string(step.name), std::move(*part));
    }
  }
  if (!list.empty()) return Value(std::move(list));
  if (!map.empty()) return Value(std::move(map));
  return std::nullopt;
}

}  // namespace

const Value* Resolve(const Item& item, std::span<const Step> path) { return Descend(item, path); }

Value* Resolve(Item& item, std::span<const Step> path) { return Descend(item, path); }

Projector::Projector(std::vector<Path> paths) : paths_(std::move(paths)) {
  std::ranges::sort(paths_);
}

Item Projector::Project(const Item& item) const {
  Item projected;
  for (std::span<const Path> paths = paths_; !paths.empty();) {
    const std::string_view name = paths.front().front().name;
    std::optional<Value> part = Pick(item.Find(name), TakeGroup(paths, 0), 1);
    if (part) projected.Set(std::string(name), std::move(*part));
  }
  return projected;
}

}  // namespace growler::expression
