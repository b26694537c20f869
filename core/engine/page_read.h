// What Query and Scan share: choosing the table or index, and filling a page from a range of it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/engine/key_layout.h"
#include "core/engine/view.h"
#include "core/expression/tree.h"
#include "growler/item_requests.h"

namespace growler::engine {

// It points into its request.
struct PageRead {
  Enum<Select> select;
  std::optional<std::int64_t> limit;
  std::optional<expression::Expression> filter;
  std::optional<expression::Expression> projection;
  Keyspace keyspace;

  // Whether Select agrees with the projection and the index. Needs no table.
  Status CheckSelect(bool has_index) const;

  // Sets `keyspace`, and checks that it can serve this read.
  Status Open(const Table& table, const std::optional<std::string>& index, bool consistent_read);

  // The stored key that an ExclusiveStartKey names.
  Result<std::string> LocateStart(const Item& key) const;

  // `start`, if given, is in the range, and the page begins just past it.
  Result<Page> Fill(KeyRange range, const std::optional<std::string>& start, Direction direction,
                    const View& view) const;
};

}  // namespace growler::engine
