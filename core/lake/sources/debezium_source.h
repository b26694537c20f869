#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "core/lake/sources/source.h"
#include "growler/env.h"

namespace growler::lake {

// A text, which can be read only once.
class Lines {
 public:
  enum class State : std::uint8_t { kLine, kIdle, kEnd };

  virtual ~Lines() = default;
  // Waits only a little. The line lasts until the next call.
  virtual Result<State> Next(std::string_view& line) = 0;
};

struct FeedOptions {
  std::string shown_as;         // In messages.
  std::string name;             // By default a feed is known by its first line.
  bool merges_servers = false;  // A shard may get the rows of one more server.
};

// `lines` and `env` must outlive the source.
std::unique_ptr<Source> DebeziumSource(Lines& lines, Env& env, FeedOptions options);

}  // namespace growler::lake
