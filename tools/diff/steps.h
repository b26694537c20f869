// What a run does, as structures. The model evaluates them, and the engine gets them as text.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "growler/dynamo.h"

namespace growler::diff {

using PathElement = std::variant<std::string, std::size_t>;
using Path = std::vector<PathElement>;

inline const std::string& AttributeOf(const Path& path) { return std::get<std::string>(path[0]); }

struct Operand {
  enum class Kind : std::uint8_t {
    kLiteral,
    kPath,
    kSize,         // Of `path`.
    kIfNotExists,  // `path`, or else `literal`.
    kPlus,         // These three join two `parts`.
    kMinus,
    kAppend,
  };

  Kind kind = Kind::kLiteral;
  Value literal;
  Path path;
  std::vector<Operand> parts;
};

inline Operand Literal(Value value) { return {.literal = std::move(value)}; }
inline Operand Stored(Path path) { return {.kind = Operand::Kind::kPath, .path = std::move(path)}; }

struct Condition {
  std::string word;  // As DynamoDB spells it: "<=", "BETWEEN", "begins_with", "AND" and so on.
  std::vector<Operand> operands;
  std::vector<Condition> parts;  // Of AND, OR and NOT.
};

struct Action {
  std::string clause;  // "SET", "REMOVE", "ADD" or "DELETE".
  Path target;
  Operand operand;
};

struct Write {
  enum class Kind : std::uint8_t { kPut, kUpdate, kDelete, kCheck };

  Kind kind = Kind::kPut;
  std::string table;
  Item item;  // The key, unless this is a put.
  std::vector<Action> actions;
  std::optional<Condition> condition;
  ReturnValues returns = ReturnValues::kNone;
  ReturnOnFailure on_failure = ReturnOnFailure::kNone;
};

struct Get {
  std::string table;
  Item key;
  std::vector<Path> projection;
};

struct Writes {
  bool transaction = false;  // Or else a batch.
  std::vector<Write> parts;
};

struct Gets {
  bool transaction = false;
  std::vector<Get> parts;
};

// All the pages of a Query, or without a key condition, of a Scan.
struct Read {
  std::string table;
  std::optional<std::string> index;
  std::optional<Condition> key_condition;
  std::optional<Condition> filter;
  std::vector<Path> projection;
  Enum<Select> select;
  std::optional<std::int64_t> limit;
  bool forward = true;
  std::optional<std::int64_t> segments;
  bool deletes_last_key = false;  // So that the next page starts after an item that is gone.
};

struct KeyAttribute {
  std::string name;
  Type type = Type::kString;
};

// The keys of an index, or of the table itself.
struct Index {
  std::string name;
  std::vector<KeyAttribute> partition;
  std::vector<KeyAttribute> sort;
  Projection projection{ProjectionType::kAll};
  bool local = false;
  bool readable = true;  // A new index may be filling until the next Wait.

  [[nodiscard]] std::vector<KeyAttribute> Keys() const {
    std::vector<KeyAttribute> keys = partition;
    keys.insert(keys.end(), sort.begin(), sort.end());
    return keys;
  }
};

// Every table has a stream, and its items expire by kExpiry.
struct NewTable {
  std::string table;
  Index primary;
  std::vector<Index> indexes;
  StreamViewType view = StreamViewType::kNewAndOldImages;
};
inline constexpr const char* kExpiry = "expiry";

struct NewIndex {
  std::string table;
  Index index;
};

struct DropIndex {
  std::string table;
  std::string index;
};

// The clock moves, and all that is then due is done.
struct Wait {
  std::chrono::minutes time;
};

using Step = std::variant<Write, Get, Writes, Gets, Read, NewTable, NewIndex, DropIndex, Wait>;

}  // namespace growler::diff
