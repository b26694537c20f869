#include "core/lake/sources/dynamo_source.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "core/base/check.h"
#include "core/codec/base64.h"
#include "core/lake/sources/item_rows.h"
#include "core/lake/sources/stream_reader.h"
#include "core/model/item_codec.h"

namespace growler::lake {
namespace {

constexpr const char* kMirrorKey = "dynamodb";
constexpr std::string_view kRescanAdvice = "--rescan empties the table and scans again";
constexpr std::chrono::hours kStreamLife{24};
constexpr Duration kPollPause{250};

struct MirrorPosition {
  // While it catches up, the stream has changes that the scan may have seen.
  enum class Phase : std::uint8_t { kScanning, kCatchingUp, kFollowing };

  std::string stream;
  Phase phase = Phase::kScanning;
  Item scanned_to;
  ShardPositions shards;
  Time caught_up_at;

  [[nodiscard]] std::string Format() const {
    Item numbers;
    for (const auto& [shard, number] : shards) numbers.Set(shard, number);
    return EncodeBase64(EncodeItem({{"stream", stream},
                                    {"phase", static_cast<int>(phase)},
                                    {"scanned-to", scanned_to},
                                    {"shards", numbers},
                                    {"caught-up-at", caught_up_at.time_since_epoch().count()}}));
  }

  static std::optional<MirrorPosition> Parse(std::string_view text) {
    const Item item = DecodeItem(DecodeBase64(text).value_or("")).value_or(Item());
    const auto* stream = item.Find<std::string>("stream");
    const auto* phase = item.Find<Decimal>("phase");
    const auto* key = item.Find<Item>("scanned-to");
    const auto* numbers = item.Find<Item>("shards");
    const auto* time = item.Find<Decimal>("caught-up-at");
    if (!stream || !phase || !key || !numbers || !time) return std::nullopt;
    const std::int64_t step = phase->ToInt64().value_or(-1);
    const std::optional<std::int64_t> millis = time->ToInt64();
    if (step < 0 || step > static_cast<int>(Phase::kFollowing) || !millis) return std::nullopt;
    MirrorPosition position{*stream, static_cast<Phase>(step), *key};
    position.caught_up_at = Time(Duration(*millis));
    for (const auto& [shard, number] : *numbers) {
      if (const auto* digits = number.As<std::string>()) position.shards[shard] = *digits;
    }
    return position;
  }
};

class Mirror final : public Source {
 public:
  using Phase = MirrorPosition::Phase;

  Mirror(Dynamo& dynamo, Env& env, MirrorOptions options, TableDescription table)
      : dynamo_(dynamo), env_(env), options_(std::move(options)), table_(std::move(table)) {}

  Status Propose(Settings& settings) override {
    std::vector<std::string> key;
    key.reserve(table_.key_schema.size());
    for (const KeyElement& element : table_.key_schema) key.push_back(element.name);
    if (settings.append_only || settings.shards || (!settings.key.empty() && settings.key != key)) {
      return BadArgument("A mirror of {} has its key, {}, and no shards", table_.name,
                         fmt::join(key, ","));
    }
    settings.key = std::move(key);
    return {};
  }

  Status Fill(Batch& batch, const BatchLimits& limits) override {
    RowBuilder builder(batch, kItemNumbers);
    GROWLER_RETURN_IF_ERROR(DeclareKey(batch.layout, builder));
    const auto stored = batch.positions.find(kMirrorKey);
    const bool is_new = stored == batch.positions.end();
    // Until the table has the position that went with the truncation.
    options_.rescan &= !is_new && stored->second != given_;
    if (options_.rescan) batch.truncates.emplace();
    Status read = is_new || options_.rescan ? Start() : Resume(stored->second);
    if (read && !batch.truncates) {
      read = at_.phase == Phase::kScanning ? Scan(batch, builder, limits)
                                           : Follow(batch, builder, limits);
    }
    if (!read && read.error().code == ErrorCode::kTrimmedDataAccess) {
      return Fail(ErrorCode::kTrimmedDataAccess,
                  "The stream of {} no longer reaches back to where the table is. {}", table_.name,
                  kRescanAdvice);
    }
    GROWLER_RETURN_IF_ERROR(read);
    given_ = batch.positions[kMirrorKey] = at_.Format();
    batch.ended |= options_.should_stop();
    return {};
  }

 private:
  Status DeclareKey(Layout& layout, RowBuilder& builder) const {
    for (const KeyElement& element : table_.key_schema) {
      const auto type =
          std::ranges::find(table_.attributes, element.name, &AttributeDefinition::name)->type;
      const TypeKind bytes = type == ScalarType::kString ? TypeKind::kString : TypeKind::kBinary;
      GROWLER_RETURN_IF_ERROR(
          builder.Declare(element.name, {type == ScalarType::kNumber ? TypeKind::kLong : bytes}));
    }
    return layout.Resolve();
  }

  // DynamoDB tells a stream's last sequence numbers only to one who reads it.
  Status Start() {
    at_ = {.stream = table_.latest_stream_arn, .caught_up_at = env_.Now()};
    reader_.emplace(dynamo_, env_, at_.stream, ShardPositions());
    for (bool more = true; more;) {
      GROWLER_ASSIGN_OR_RETURN(const auto page, reader_->Next());
      more = page.has_value();
    }
    at_.shards = reader_->positions();
    return {};
  }

  Status Resume(const std::string& text) {
    if (text == given_ && reader_) return {};
    const std::optional<MirrorPosition> position = MirrorPosition::Parse(text);
    if (!position || position->stream != table_.latest_stream_arn) {
      return BadArgument("The table mirrors another stream than {}. {}", table_.latest_stream_arn,
                         kRescanAdvice);
    }
    at_ = *position;
    reader_.emplace(dynamo_, env_, at_.stream, at_.shards);
    // Where no sequence number is known, DynamoDB cannot tell that records were missed.
    const bool blind = std::ranges::any_of(at_.shards, [](auto& s) { return s.second.empty(); });
    if (blind && env_.Now() - kStreamLife > at_.caught_up_at)
      return Fail(ErrorCode::kTrimmedDataAccess, "It is too old");
    return {};
  }

  Status Scan(Batch& batch, RowBuilder& builder, const BatchLimits& limits) {
    while (at_.phase == Phase::kScanning && !IsFull(batch, limits)) {
      ScanRequest request{.table = table_.name, .consistent_read = true};
      request.limit = static_cast<std::int64_t>(limits.changes - batch.changes.size());
      if (!at_.scanned_to.empty()) request.exclusive_start_key = at_.scanned_to;
      GROWLER_ASSIGN_OR_RETURN(const Response response, ReadWithRetries(dynamo_, env_, request));
      const Page& page = std::get<Page>(response);
      for (const Item& item : page.items) {
        Item key;
        for (const KeyElement& part : table_.key_schema) key.Set(part.name, *item.Find(part.name));
        const Result<std::uint32_t> row = RowOfItem(item, builder, RowBuilder::Mode::kWhole);
        if (!row) return StopAt(key, row.error(), batch);
        batch.changes.push_back({.row = *row, .when = Change::When::kIfDifferent});
        at_.scanned_to = std::move(key);
      }
      at_.scanned_to = page.last_evaluated_key.value_or(Item());
      if (!page.last_evaluated_key) at_.phase = Phase::kCatchingUp;
    }
    return {};
  }

  Status Follow(Batch& batch, RowBuilder& builder, const BatchLimits& limits) {
    std::optional<Time> deadline;
    while (!IsFull(batch, limits)) {
      GROWLER_ASSIGN_OR_RETURN(const auto page, reader_->Next());
      for (const StreamRecord& record :
           page ? std::span(page->records) : std::span<StreamRecord>()) {
        GROWLER_ASSIGN_OR_RETURN(const std::optional<StreamChange> current, CurrentOf(record));
        if (const Status added = Add(current ? *current : record.change, batch, builder); !added)
          return StopAt(record.change.keys, added.error(), batch);
        at_.shards[page->shard] = record.change.sequence_number;
      }
      const bool moved = at_.shards != reader_->positions();
      at_.shards = reader_->positions();
      if (page) continue;
      // Not each time, since a new position is a commit.
      const bool is_stale = env_.Now() - (kStreamLife / 4) > at_.caught_up_at;
      if (moved || is_stale || !batch.changes.empty()) at_.caught_up_at = env_.Now();
      at_.phase = Phase::kFollowing;
      batch.ended = !options_.follow;
      if (reader_->finished()) {
        batch.stop = BadArgument("The stream of {} has been disabled", table_.name).value();
      }
      if (!deadline) deadline = env_.Now() + limits.linger;
      if (batch.ended || batch.stop || env_.Now() >= *deadline) break;
      env_.Sleep(kPollPause);
    }
    return {};
  }

  // Without old images, nothing tells whether the scan saw a later version than a record has. So
  // the item as it is now takes the place of such a record.
  Result<std::optional<StreamChange>> CurrentOf(const StreamRecord& record) const {
    if (at_.phase != Phase::kCatchingUp || record.change.view_type != StreamViewType::kNewImage)
      return std::optional<StreamChange>();
    StreamChange current = record.change;
    const GetItemRequest get{.table = table_.name, .key = current.keys, .consistent_read = true};
    GROWLER_ASSIGN_OR_RETURN(Response response, ReadWithRetries(dynamo_, env_, get));
    current.new_image = std::move(std::get<GetItemResponse>(response).item);
    return std::optional(std::move(current));
  }

  Status Add(const StreamChange& images, Batch& batch, RowBuilder& builder) const {
    using Mode = RowBuilder::Mode;
    Change change{.deletes = !images.new_image};
    GROWLER_ASSIGN_OR_RETURN(change.row, change.deletes
                                             ? RowOfItem(images.keys, builder, Mode::kKeyOnly)
                                             : RowOfItem(*images.new_image, builder, Mode::kWhole));
    if (images.old_image) {
      if (const auto old = RowOfItem(*images.old_image, builder, Mode::kOld)) change.before = *old;
    }
    if (at_.phase == Phase::kCatchingUp) {
      // The first change that starts from the scanned row is the first that the scan missed.
      if (images.old_image && !change.before) return {};  // The table cannot have had that row.
      const bool has_old_images = images.view_type == StreamViewType::kNewAndOldImages;
      change.when = has_old_images ? Change::When::kIfBefore : Change::When::kIfDifferent;
    }
    batch.changes.push_back(change);
    return {};
  }

  Status StopAt(const Item& key, Error error, Batch& batch) {
    error.message = fmt::format(
        "{}, item {}: {}{}", table_.name, ToString(key), error.message,
        at_.phase == Phase::kScanning
            ? ""
            : ". The stream keeps this change: --skip the column, or fix the item and --rescan");
    batch.stop = std::move(error);
    reader_.reset();  // It is ahead of the position.
    return {};
  }

  [[nodiscard]] bool IsFull(const Batch& batch, const BatchLimits& limits) const {
    return batch.changes.size() >= limits.changes || batch.rows.bytes() >= limits.bytes / 2 ||
           options_.should_stop();
  }

  Dynamo& dynamo_;
  Env& env_;
  MirrorOptions options_;
  TableDescription table_;
  MirrorPosition at_;
  std::optional<StreamReader> reader_;
  std::string given_;  // `at_`, as the last batch had it.
};

}  // namespace

Result<std::unique_ptr<Source>> DynamoSource(Dynamo& dynamo, Env& env, MirrorOptions options) {
  Result<Response> response = ReadWithRetries(dynamo, env, DescribeTableRequest{options.table});
  if (!response && response.error().code == ErrorCode::kResourceNotFound) {
    return BadArgument("There is no DynamoDB table named {}", options.table);
  }
  GROWLER_RETURN_IF_ERROR(response);
  TableDescription& table = std::get<DescribeTableResponse>(*response).table;
  if (!table.stream || (table.stream->view_type != StreamViewType::kNewImage &&
                        table.stream->view_type != StreamViewType::kNewAndOldImages)) {
    return BadArgument("DynamoDB table {} needs a stream of NEW_AND_OLD_IMAGES or NEW_IMAGE",
                       options.table);
  }
  return std::make_unique<Mirror>(dynamo, env, std::move(options), std::move(table));
}

}  // namespace growler::lake
