#include "sim/workloads/lake/feeds.h"

#include <array>
#include <map>
#include <optional>
#include <span>

#include <fmt/core.h>

namespace growler::sim {
namespace {

struct FeedEvent {
  char op;
  int id;
  bool adds_column = false;
};

// Rows of old files and of new ones change, and a deleted key returns.
constexpr auto kFeedEvents = std::to_array<FeedEvent>({{'c', 1},
                                                       {'c', 2},
                                                       {'c', 3},
                                                       {'u', 1},
                                                       {'u', 2, true},
                                                       {'d', 3},
                                                       {'u', 1},
                                                       {'c', 11},
                                                       {'c', 3},
                                                       {'u', 2}});

}  // namespace

SimulatedFeed FeedOfShard(const std::string& shard, std::size_t events) {
  SimulatedFeed feed;
  std::map<int, std::string> rows;
  int value = 0;
  for (const auto [op, id, adds_column] :
       std::span(kFeedEvents).first(std::min(events, kFeedEvents.size()))) {
    ++value;
    const std::string column = adds_column ? fmt::format(R"(,"w_{}":1)", shard) : "";
    // Without log positions, so that nothing but the feed's position keeps a change from repeating.
    feed.lines +=
        fmt::format(R"({{"op":"{}","{}":{{"id":{},"v":{}{}}},"source":{{"db":"d","table":"{}"}}}})",
                    op, op == 'd' ? "before" : "after", id, value, column, shard);
    feed.lines += '\n';
    if (op != 'c') feed.changes.push_back((op == 'd' ? "-D " : "-U ") + rows.extract(id).mapped());
    if (op == 'd') continue;
    rows[id] = fmt::format("_source_db=d;_source_table={};id={};v={};{}", shard, id, value,
                           adds_column ? fmt::format("w_{}=1;", shard) : "");
    feed.changes.push_back((op == 'c' ? "+I " : "+U ") + rows[id]);
  }
  for (const auto& [id, row] : rows) feed.rows.push_back(row);
  return feed;
}

}  // namespace growler::sim
