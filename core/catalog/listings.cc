#include <algorithm>
#include <set>

#include "core/catalog/client.h"
#include "core/catalog/operations.h"

namespace growler::catalog {
namespace {

// The names of the keys that `query` finds, less the parent's.
Result<Listing> ReadPage(const CatalogContext& context, const Namespace& parent, QueryRequest query,
                         const Paging& paging, Item last_key) {
  if (!paging.after.empty()) query.exclusive_start_key = std::move(last_key);
  if (paging.limit) query.limit = std::int64_t{*paging.limit} + 1;
  if (query.limit && !FitsInt(*query.limit)) query.limit.reset();
  GROWLER_ASSIGN_OR_RETURN(const std::vector<Item> keys, Client(context).Query(std::move(query)));
  if (keys.empty() && !parent.empty()) GROWLER_RETURN_IF_ERROR(LoadNamespace(context, parent));

  const std::size_t prefix = parent.empty() ? 0 : ToString(parent).size() + 1;
  Listing page;
  page.names.reserve(keys.size());
  for (const Item& key : keys) page.names.push_back(NameAt(key).erase(0, prefix));
  if (paging.limit && std::ssize(page.names) > *paging.limit) {
    page.names.resize(static_cast<std::size_t>(*paging.limit));
    page.next = page.names.back();
  }
  return page;
}

Namespace Below(Namespace parent, std::string rest) {
  parent.push_back(std::move(rest));
  return parent;
}

}  // namespace

// The query finds namespaces at any depth, and Java may have made a.b without a. Such a level is
// shown on the page that has the first namespace below it.
Result<Listing> ListNamespaces(const CatalogContext& context, const Namespace& parent,
                               const Paging& paging) {
  if (!parent.empty()) GROWLER_RETURN_IF_ERROR(CheckName(parent));
  GROWLER_ASSIGN_OR_RETURN(Listing page, ReadPage(context, parent, NamespacesBelow(parent), paging,
                                                  KeyOf(Below(parent, paging.after))));
  std::set<std::string> children;
  std::string_view previous = paging.after;
  for (const std::string& name : page.names) {
    const std::string child = name.substr(0, name.find('.'));
    bool shown_before = std::exchange(previous, name).starts_with(child + '.');
    if (!shown_before && child <= paging.after) {
      GROWLER_ASSIGN_OR_RETURN(const Row row, Client(context).Read(KeyOf(Below(parent, child))));
      shown_before = row.exists();
    }
    if (!shown_before) children.insert(child);
  }
  page.names.assign(children.begin(), children.end());
  return page;
}

Result<Listing> ListRelations(const CatalogContext& context, Relation relation,
                              const Namespace& parent, const Paging& paging) {
  GROWLER_RETURN_IF_ERROR(CheckName(parent));
  return ReadPage(context, parent,
                  relation == Relation::kTable ? TablesIn(parent) : ViewsIn(parent), paging,
                  KeyOf(TableName{parent, paging.after}, relation));
}

}  // namespace growler::catalog
