#include "core/engine/streams/streams.h"

#include <algorithm>

#include "core/base/check.h"
#include "core/engine/planning/arn.h"
#include "core/engine/planning/constraints.h"
#include "core/engine/planning/operations.h"
#include "core/engine/storage/closed_streams.h"
#include "core/engine/storage/sequencer.h"

namespace growler::engine {
namespace {

constexpr std::int64_t kMaxStreamsListed = 100;

ClosedStreams ClosedStreamsIn(const PlanContext& context) {
  return {context.storage, context.schema.database_id, context.env.Now()};
}

Result<Shard> DescribeShard(const StreamRef& stream, const PlanContext& context) {
  GROWLER_ASSIGN_OR_RETURN(const std::uint64_t first, stream.Start(context));
  const Epochs& epochs = context.schema.epochs;
  Shard shard{stream.ShardId(), {epochs.PositionOf(first).Text()}};
  if (stream.log->closed_at) {
    GROWLER_ASSIGN_OR_RETURN(const std::uint64_t last,
                             stream.Records().LastBelow(context.storage, StoredLog::kEnd));
    shard.range.last = epochs.PositionOf(std::max(first, last)).Text();
  }
  return shard;
}

}  // namespace

StreamSummary SummaryOf(const Table& table, const ChangeLog& stream) {
  const std::string label = LabelOf(stream);
  return {ToString(Arn{table.name, "stream", label}), table.name, label};
}

Result<std::uint64_t> StreamRef::Start(const PlanContext& context) const {
  const StoredLog records = Records();
  GROWLER_ASSIGN_OR_RETURN(
      const std::uint64_t trimmed,
      records.LastBelow(context.storage, records.HorizonAt(context.env.Now())));
  return std::max(trimmed + 1, FirstSequenceAt(log->opened_at));
}

std::string StreamRef::ShardId() const {
  return fmt::format("shardId-{:020}-{:08x}", log->opened_at.time_since_epoch().count(), log->id);
}

Result<StreamRef> FindStream(std::string_view arn, const PlanContext& context) {
  const std::optional<Arn> parts = ParseArn(arn);
  if (!parts || parts->kind != "stream") return Invalid("Invalid StreamArn: {}", arn);
  TableRef table = context.FindTable(parts->table).value_or(nullptr);
  if (!table || !table->stream || !table->is_streaming() ||
      LabelOf(*table->stream) != parts->name) {
    GROWLER_ASSIGN_OR_RETURN(table, ClosedStreamsIn(context).Find(parts->table, parts->name));
  }
  if (table && table->stream) return StreamRef{table, &*table->stream};
  return Fail(ErrorCode::kResourceNotFound, "Requested resource not found: Stream: {} not found",
              arn);
}

Result<ChangeLog> NewStream(std::uint64_t id, StreamViewType view_type, const Table& table,
                            const PlanContext& context) {
  GROWLER_CHECK(!table.is_streaming());
  ChangeLog log{.id = id, .view_type = view_type, .opened_at = context.env.Now()};
  GROWLER_RETURN_IF_ERROR(ClosedStreamsIn(context).Visit(table.name, [&log](const Table& latest) {
    if (latest.stream)
      log.opened_at = std::max(log.opened_at, latest.stream->opened_at + Duration(1));
    return false;
  }));
  return log;
}

PlanFor<ListStreamsRequest> PlanOperation(const ListStreamsRequest& request,
                                          const PlanContext& context) {
  Constraints constraints;
  std::optional<std::string_view> name;
  if (request.table) constraints.Name(name.emplace(TableNameIn(*request.table)), "tableName");
  if (request.exclusive_start_arn) {
    constraints.Text(*request.exclusive_start_arn, "exclusiveStartStreamArn", kMinArnLength,
                     kMaxArnLength);
  }
  GROWLER_RETURN_IF_ERROR(constraints.Number(request.limit, "limit", 1, kMaxStreamsListed).Check());

  ListStreamsResponse response;
  const auto list = [&](const Table& table) {
    if (!table.stream || name.value_or(table.name) != table.name) return true;
    StreamSummary summary = SummaryOf(table, *table.stream);
    if (summary.arn > request.exclusive_start_arn) response.streams.push_back(std::move(summary));
    return true;
  };
  for (const auto& [key, table] : context.schema.tables) {
    if (table->is_streaming()) list(*table);
  }
  GROWLER_RETURN_IF_ERROR(ClosedStreamsIn(context).Visit(name, list));
  std::ranges::sort(response.streams, {}, &StreamSummary::arn);
  const auto limit = static_cast<std::size_t>(request.limit.value_or(kMaxStreamsListed));
  if (response.streams.size() > limit) {
    response.streams.resize(limit);
    response.last_evaluated_arn = response.streams.back().arn;
  }
  return Planned<ListStreamsResponse>{std::move(response)};
}

PlanFor<DescribeStreamRequest> PlanOperation(const DescribeStreamRequest& request,
                                             const PlanContext& context) {
  Constraints constraints;
  constraints.Text(request.arn, "streamArn", kMinArnLength, kMaxArnLength)
      .Number(request.limit, "limit", 1, kMaxStreamsListed);
  if (request.exclusive_start_shard_id) {
    constraints.Text(*request.exclusive_start_shard_id, "exclusiveStartShardId", kMinShardIdLength,
                     kMaxShardIdLength);
  }
  if (request.filter) constraints.Known(request.filter->type, "shardFilter.type");
  GROWLER_RETURN_IF_ERROR(constraints.Check());
  GROWLER_ASSIGN_OR_RETURN(const StreamRef stream, FindStream(request.arn, context));

  StreamDescription description{
      .summary = SummaryOf(*stream.table, *stream.log),
      .status = stream.log->closed_at ? FeatureStatus::kDisabled : FeatureStatus::kEnabled,
      .view_type = stream.log->view_type,
      .created_at = stream.log->opened_at,
      .key_schema = ElementsOf(stream.table->key),
  };
  // The only filter asks for a shard's children, and it has none.
  if (!request.filter && stream.ShardId() > request.exclusive_start_shard_id) {
    GROWLER_ASSIGN_OR_RETURN(description.shards.emplace_back(), DescribeShard(stream, context));
  }
  return Planned<DescribeStreamResponse>{{std::move(description)}};
}

}  // namespace growler::engine
