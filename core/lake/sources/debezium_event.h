// One line of Debezium's JSON, with or without its schema.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/lake/sources/row_builder.h"
#include "core/wire/json_reader.h"

namespace growler::lake {

// Where in its database's log an event is. Later events have greater ones.
using LogPosition = std::array<std::uint64_t, 4>;

// What an event's `source` says.
struct Origin {
  Bucket shard;
  std::string log;  // Positions can be compared only within one.
  std::optional<LogPosition> position;
  bool position_is_unique = false;
  std::uint64_t time = 0;
};

class DebeziumEvent {
 public:
  enum class Op : std::uint8_t { kNone, kCreate, kRead, kUpdate, kDelete, kTruncate };

  // kNone is a tombstone, or a notice that changes no row.
  static Result<DebeziumEvent> Parse(std::string_view line);

  [[nodiscard]] Op op() const { return op_; }
  [[nodiscard]] const Origin& origin() const { return origin_; }

  // Adds its rows and changes to the builder's batch, or on failure no change.
  Status AddTo(Batch& batch, RowBuilder& builder, Change::When when);

 private:
  struct StatedColumn {
    std::string_view name;
    Encoding encoding;
    bool has_own_scale = false;
  };

  explicit DebeziumEvent(wire::JsonReader json) : json_(std::move(json)) {}

  Status ReadEnvelope(bool is_outermost);
  Status ReadOrigin();
  Status ReadSchema();
  Status ReadStatedColumn();
  Result<std::uint32_t> Row(std::optional<std::size_t> at, RowBuilder& builder,
                            RowBuilder::Mode mode);

  wire::JsonReader json_;
  Op op_ = Op::kNone;
  Origin origin_;
  // Where these members' objects are in `json_`.
  std::optional<std::size_t> before_;
  std::optional<std::size_t> after_;
  std::optional<std::size_t> schema_;
  std::vector<StatedColumn> stated_;
};

}  // namespace growler::lake
