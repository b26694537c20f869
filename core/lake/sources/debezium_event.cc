#include "core/lake/sources/debezium_event.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/base/check.h"
#include "core/base/parse_number.h"
#include "core/base/text.h"
#include "core/codec/base64.h"

namespace growler::lake {
namespace {

using wire::JsonReader;
using Token = JsonReader::Kind;

// As ==, which the compiler leaves as a call, and which runs a hundred times for each line.
template <std::size_t Size>
[[gnu::always_inline]] inline bool Is(std::string_view key, const char (&name)[Size]) {
  return key.size() == Size - 1 && std::memcmp(key.data(), name, key.size()) == 0;
}

// Calls `member` with each key of an object, to take its value or leave it. Skips any other value.
void ForEachMember(JsonReader& json, const auto& member) {
  if (json.Peek() != Token::kObject) return json.SkipValue();
  for (json.Take(); json.More();) {
    const std::string_view key = json.Take();
    const std::size_t value = json.position();
    member(key);
    if (json.position() == value) json.SkipValue();
  }
}

void ForEachElement(JsonReader& json, const auto& element) {
  if (json.Peek() != Token::kArray) return json.SkipValue();
  for (json.Take(); json.More();) element();
}

// Of a string or a number. Empty for anything else.
std::string_view TakeText(JsonReader& json) {
  if (json.Peek() == Token::kString || json.Peek() == Token::kNumber) return json.Take();
  json.SkipValue();
  return {};
}

// The value of a member of `source`.
Result<std::uint64_t> SourceNumber(const char* key, std::string_view text) {
  if (const auto plain = ParseNumber<std::uint64_t>(text)) return *plain;
  if (const auto whole = WholeNumberIn(text); whole >= 0) return static_cast<std::uint64_t>(*whole);
  return BadArgument("Its source.{} must be a whole number from 0, not {:?}", key,
                     text.substr(0, 60));
}

void CopyJson(JsonReader& json, wire::JsonWriter& out) {
  const Token token = json.Peek();
  if (token == Token::kObject) {
    out.BeginObject();
    ForEachMember(json, [&](std::string_view key) {
      out.Key(key);
      CopyJson(json, out);
    });
    out.EndObject();
  } else if (token == Token::kArray) {
    out.BeginArray();
    ForEachElement(json, [&] { CopyJson(json, out); });
    out.EndArray();
  } else if (const std::string_view text = json.Take(); token == Token::kString) {
    out.String(text);
  } else if (token == Token::kNumber || token == Token::kNull) {
    out.Raw(token == Token::kNull ? "null" : text);
  } else {
    out.Raw(token == Token::kTrue ? "true" : "false");
  }
}

// `held` keeps any text that has to be made.
Scalar TakeScalar(JsonReader& json, std::string& held) {
  const Token token = json.Peek();
  if (token == Token::kObject || token == Token::kArray) {
    wire::JsonWriter out;
    CopyJson(json, out);
    return {Scalar::Kind::kJson, held = out.Finish()};
  }
  const std::string_view text = json.Take();
  if (token == Token::kString) return {Scalar::Kind::kText, text};
  if (token == Token::kNumber) return {Scalar::Kind::kNumber, text};
  if (token == Token::kNull) return {};
  return {Scalar::Kind::kBoolean, token == Token::kTrue ? "true" : "false"};
}

// {"scale": 2, "value": "BYw="} is 14.20. What is not of that form stays JSON.
Scalar TakeVariableDecimal(JsonReader& json, std::string& held) {
  constexpr int kMaxScale = 1000;
  const std::size_t start = json.position();
  std::optional<std::int64_t> scale;
  std::string bytes;
  ForEachMember(json, [&](std::string_view key) {
    if (Is(key, "scale")) scale = WholeNumberIn(TakeText(json));
    if (Is(key, "value")) bytes = DecodeBase64(TakeText(json)).value_or("");
  });
  if (scale && *scale >= -kMaxScale && *scale <= kMaxScale && !bytes.empty() &&
      bytes.size() <= sizeof(Int128)) {
    held = FormatDecimal(FromTwosComplement(bytes), static_cast<int>(*scale));
    return {Scalar::Kind::kText, held};
  }
  json.Rewind(start);
  return TakeScalar(json, held);
}

struct ConnectType {
  std::string_view name;
  Encoding encoding;
};

// By a schema's logical name, or else its type. All others are strings.
constexpr auto kConnectTypes = std::to_array<ConnectType>({
    {"int8", {{TypeKind::kInt}}},
    {"int16", {{TypeKind::kInt}}},
    {"int32", {{TypeKind::kInt}}},
    {"int64", {{TypeKind::kLong}}},
    {"float", {{TypeKind::kFloat}}},
    {"double", {{TypeKind::kDouble}}},
    {"boolean", {{TypeKind::kBoolean}}},
    {"bytes", {{TypeKind::kBinary}}},
    {"io.debezium.time.Date", {{TypeKind::kDate}}},
    {"io.debezium.time.Time", {{TypeKind::kTime}, Encoding::Form::kMillis}},
    {"io.debezium.time.MicroTime", {{TypeKind::kTime}, Encoding::Form::kMicros}},
    {"io.debezium.time.Timestamp", {{TypeKind::kTimestamp}, Encoding::Form::kMillis}},
    {"io.debezium.time.MicroTimestamp", {{TypeKind::kTimestamp}, Encoding::Form::kMicros}},
    {"io.debezium.time.ZonedTimestamp", {{TypeKind::kTimestampTz}}},
    {"org.apache.kafka.connect.data.Date", {{TypeKind::kDate}}},
    {"org.apache.kafka.connect.data.Time", {{TypeKind::kTime}, Encoding::Form::kMillis}},
    {"org.apache.kafka.connect.data.Timestamp", {{TypeKind::kTimestamp}, Encoding::Form::kMillis}},
    {"org.apache.kafka.connect.data.Decimal", {{TypeKind::kDecimal}, Encoding::Form::kBase64}},
});

Encoding EncodingOfConnectType(std::string_view name, std::string_view type) {
  for (const std::string_view wanted : {name, type}) {
    const auto* found = std::ranges::find(kConnectTypes, wanted, &ConnectType::name);
    if (found != kConnectTypes.end()) return found->encoding;
  }
  return {};
}

// PostgreSQL's: the last commit's place in the log, and then this change's. The change's alone runs
// backwards where transactions overlap. Another connector's sequence gives no position.
std::optional<LogPosition> PositionInSequence(std::string_view sequence) {
  std::string bare(sequence);
  std::erase_if(bare, [](char letter) { return std::string_view("[]\" ").find(letter) < 4; });
  std::string_view rest = bare;
  const std::string_view first = TakeUntil(",", rest);
  const auto commit = ParseNumber<std::uint64_t>(first == "null" ? "0" : first);
  const auto change = ParseNumber<std::uint64_t>(rest);
  return commit && change ? std::optional(LogPosition{*commit, *change}) : std::nullopt;
}

}  // namespace

Result<DebeziumEvent> DebeziumEvent::Parse(std::string_view line) {
  Result<JsonReader> json = JsonReader::Parse(line);
  if (!json) {
    constexpr std::string_view kSubject = "The body";
    std::string& message = json.error().message;
    message = message.starts_with(kSubject) ? "It" + message.substr(kSubject.size())
                                            : "It is nested too deeply";
    return BadArgument("{}", message);
  }
  DebeziumEvent event(std::move(*json));
  GROWLER_RETURN_IF_ERROR(event.ReadEnvelope(/*is_outermost=*/true));
  // A snapshot has the position at which the changes after it begin.
  if (event.origin_.position) event.origin_.position->back() = event.op_ == Op::kRead ? 0 : 1;
  return event;
}

Status DebeziumEvent::ReadEnvelope(bool is_outermost) {
  if (json_.Peek() == Token::kNull) return {};
  std::optional<std::string_view> op;
  std::optional<std::size_t> payload;
  Status has_origin;
  bool is_notice = false;  // A change of schema, the edge of a transaction, or a heartbeat.
  const std::size_t start = json_.position();
  const bool is_alone = json_.Peek() == Token::kObject && (json_.Take(), json_.members() == 1);
  json_.Rewind(start);
  ForEachMember(json_, [&](std::string_view key) {
    const auto object =
        json_.Peek() == Token::kObject ? std::optional(json_.position()) : std::nullopt;
    if (Is(key, "before")) before_ = object;
    if (Is(key, "after")) after_ = object;
    if (Is(key, "source")) has_origin = ReadOrigin();
    if (Is(key, "op")) op = TakeText(json_);
    if (Is(key, "schema")) schema_ = object;
    if (Is(key, "payload")) payload = json_.position();
    is_notice = is_notice || Is(key, "ddl") || Is(key, "data_collections") ||
                (Is(key, "ts_ms") && is_alone);
  });
  if (!op && payload && is_outermost) {
    json_.Rewind(*payload);
    return ReadEnvelope(/*is_outermost=*/false);
  }
  if (op == "m" || (!op && is_notice)) return {};
  if (!op) return BadArgument("It is not a Debezium change event, since it has no \"op\"");
  const std::size_t found = op->size() == 1 ? std::string_view("crudt").find(*op) : SIZE_MAX;
  if (found == SIZE_MAX) return BadArgument("Its op is {:?}, and not c, r, u, d, t or m", *op);
  op_ = static_cast<Op>(found + 1);
  GROWLER_RETURN_IF_ERROR(has_origin);
  if (op_ == Op::kTruncate || (op_ == Op::kDelete ? before_ : after_)) return {};
  return BadArgument("Its op is {}, but it has no row in \"{}\"", *op,
                     op_ == Op::kDelete ? "before" : "after");
}

[[gnu::flatten]] Status DebeziumEvent::ReadOrigin() {
  std::string_view schema;
  std::string_view file;
  std::string_view sequence;
  std::string_view offset;
  std::string_view row;
  std::string_view time;
  bool is_incremental = false;
  ForEachMember(json_, [&](std::string_view key) {
    const std::string_view text = TakeText(json_);
    if (text.empty()) return;
    if (Is(key, "name")) origin_.log = text;
    if (Is(key, "db")) origin_.shard.database = text;
    if (Is(key, "schema")) schema = text;
    if (Is(key, "table")) origin_.shard.table = text;
    if (Is(key, "file")) file = text;
    if (Is(key, "pos")) offset = text;
    if (Is(key, "row")) row = text;
    if (Is(key, "sequence")) sequence = text;
    if (Is(key, "ts_ms")) time = text;
    if (Is(key, "snapshot")) is_incremental = text == "incremental";
  });
  if (!schema.empty()) origin_.shard.table = fmt::format("{}.{}", schema, origin_.shard.table);
  if (is_incremental) return {};
  const std::size_t dot = file.rfind('.');
  const auto number = ParseNumber<std::uint64_t>(file.substr(dot + 1));
  if (number && !offset.empty()) {
    GROWLER_ASSIGN_OR_RETURN(const std::uint64_t in_file, SourceNumber("pos", offset));
    GROWLER_ASSIGN_OR_RETURN(const std::uint64_t in_event,
                             SourceNumber("row", row.empty() ? "0" : row));
    origin_.log.append("/").append(file.substr(0, dot + 1));
    origin_.position = {*number, in_file, in_event};
    origin_.position_is_unique = !row.empty();
  } else if (!sequence.empty()) {
    origin_.position = PositionInSequence(sequence);
  }
  // The time serves only to judge a position. One before 1970 counts as unknown.
  if (!origin_.position || time.empty() || (time.starts_with('-') && WholeNumberIn(time)))
    return {};
  GROWLER_ASSIGN_OR_RETURN(origin_.time, SourceNumber("ts_ms", time));
  return {};
}

// The schema is a struct, whose field `after` is a struct of the columns.
Status DebeziumEvent::ReadSchema() {
  json_.Rewind(*schema_);
  std::optional<std::size_t> columns;
  ForEachMember(json_, [&](std::string_view outer_key) {
    if (outer_key != "fields") return;
    ForEachElement(json_, [&] {
      std::optional<std::size_t> fields;
      std::string_view name;
      ForEachMember(json_, [&](std::string_view key) {
        if (Is(key, "fields")) fields = json_.position();
        if (Is(key, "field")) name = TakeText(json_);
      });
      if (name == "after") columns = fields;
    });
  });
  if (!columns) return {};
  json_.Rewind(*columns);
  Status status;
  ForEachElement(json_, [&] {
    if (Status read = ReadStatedColumn(); status) status = std::move(read);
  });
  std::ranges::sort(stated_, {}, &StatedColumn::name);
  return status;
}

Status DebeziumEvent::ReadStatedColumn() {
  StatedColumn& column = stated_.emplace_back();
  std::string_view type;
  std::string_view name;
  std::optional<std::int64_t> scale;
  std::string_view digits;
  ForEachMember(json_, [&](std::string_view key) {
    if (Is(key, "field")) column.name = TakeText(json_);
    if (Is(key, "type")) type = TakeText(json_);
    if (Is(key, "name")) name = TakeText(json_);
    if (key != "parameters") return;
    ForEachMember(json_, [&](std::string_view parameter) {
      if (parameter == "scale") scale = WholeNumberIn(TakeText(json_));
      if (parameter == "connect.decimal.precision") digits = TakeText(json_);
    });
  });
  column.encoding = EncodingOfConnectType(name, type);
  column.has_own_scale = name == "io.debezium.data.VariableScaleDecimal";
  if (column.encoding.type.kind != TypeKind::kDecimal) return {};
  if (!scale || *scale < 0 || *scale > kMaxPrecision) {
    return BadArgument("Column '{}' is a decimal, but not with a scale from 0 to 38", column.name);
  }
  const std::optional<std::int64_t> precision =
      digits.empty() ? std::optional<std::int64_t>(kMaxPrecision) : WholeNumberIn(digits);
  if (!precision || *precision < 0) {
    return BadArgument("Column '{}' is a decimal, but its precision is {:?}", column.name, digits);
  }
  column.encoding.type.scale = static_cast<std::uint8_t>(*scale);
  column.encoding.type.precision = static_cast<std::uint8_t>(
      std::clamp<std::int64_t>(*precision, std::max<std::int64_t>(*scale, 1), kMaxPrecision));
  return {};
}

Result<std::uint32_t> DebeziumEvent::Row(std::optional<std::size_t> at, RowBuilder& builder,
                                         RowBuilder::Mode mode) {
  json_.Rewind(at.value());
  builder.Begin(mode);
  std::string held;
  for (json_.Take(); json_.More();) {
    const std::string_view name = json_.Take();
    const auto stated = std::ranges::lower_bound(stated_, name, {}, &StatedColumn::name);
    const bool is_stated = stated != stated_.end() && stated->name == name;
    const Scalar value = is_stated && stated->has_own_scale ? TakeVariableDecimal(json_, held)
                                                            : TakeScalar(json_, held);
    GROWLER_RETURN_IF_ERROR(builder.Set(name, value, is_stated ? &stated->encoding : nullptr));
  }
  return builder.End(origin_.shard);
}

Status DebeziumEvent::AddTo(Batch& batch, RowBuilder& builder, Change::When when) {
  using Mode = RowBuilder::Mode;
  if (schema_) GROWLER_RETURN_IF_ERROR(ReadSchema());
  const bool replaces = op_ == Op::kUpdate || op_ == Op::kDelete;
  if (replaces && batch.layout.settings.append_only) {
    return BadArgument("It changes or deletes a row, but the table is append-only");
  }
  Change change{.deletes = op_ == Op::kDelete,
                .when = replaces ? when : Change::When::kIfDifferent};
  if (!change.deletes) {
    GROWLER_ASSIGN_OR_RETURN(change.row, Row(after_, builder, Mode::kWhole));
    change.has_unavailable = builder.has_unavailable();
  }
  if (replaces && before_) {
    Result<std::uint32_t> old = Row(before_, builder, Mode::kOld);
    if (!old) old = Row(before_, builder, Mode::kKeyOnly);
    if (!old && change.deletes) return Failure(old.error());
    if (old) change.before = *old;
  }
  const auto differs = [&](std::size_t column) {
    return CellAt(batch.rows[*change.before], column) != CellAt(batch.rows[change.row], column);
  };
  if (change.deletes) {
    change.row = *change.before;
  } else if (change.before && std::ranges::any_of(batch.layout.key, differs)) {
    batch.changes.push_back({.row = *change.before, .deletes = true, .before = change.before});
    change.before.reset();
  }
  batch.changes.push_back(change);
  return {};
}

}  // namespace growler::lake
