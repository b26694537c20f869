// Plays random steps on the model and on a subject, until their answers differ.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/base/check.h"
#include "core/wire/wire.h"
#include "tests/support/differential/answers.h"
#include "tools/diff/random_steps.h"
#include "tools/diff/requests.h"

namespace growler::differential {

using namespace diff;

// An empty, strongly consistent DynamoDB whose clock stands still between calls of Advance.
class Subject : public Dynamo {
 public:
  virtual Time Now() = 0;
  // Also fills new indexes and deletes expired items.
  virtual Status Advance(Duration time) = 0;
};

inline Failure Difference(std::string account) {
  return Failure(Error{ErrorCode::kInternalServerError, std::move(account)});
}

class Trial {
 public:
  // `seen` collects the names of the situations that the run meets.
  Trial(Subject& subject, Choices& choices, std::set<std::string>& seen)
      : subject_(subject), model_(subject.Now()), steps_(choices, model_), seen_(seen) {}

  // An error tells of the first difference. The run must stay within a stream's 24 hours.
  Status Play(int steps) {
    for (int i = 0; i < steps; ++i)
      GROWLER_RETURN_IF_ERROR(
          std::visit([this](const auto& step) { return Do(step); }, steps_.Next()));
    GROWLER_RETURN_IF_ERROR(Do(Wait{std::chrono::minutes(2)}));
    for (const auto& [name, table] : model_.tables()) GROWLER_RETURN_IF_ERROR(CheckStream(table));
    return {};
  }

 private:
  Status Expect(const Request& request, const Result<Response>& expected) {
    const Result<Response> answer = subject_.Call(request);
    const std::string operation(OperationOf(request));
    if (Show(answer) != Show(expected)) {
      return Difference(operation + " " + wire::EncodeRequest(request) +
                        "\nThe model: " + Show(expected) + "\nThe subject: " + Show(answer) +
                        (answer ? "" : "\n" + answer.error().message));
    }
    seen_.insert(answer ? operation : operation + " " + std::string(NameOf(answer.error().code)));
    if (!answer) {
      for (const auto& reason : answer.error().reasons) seen_.insert("reason " + reason.code);
    }
    return {};
  }

  // A read or a write of items by their keys.
  template <typename ItemStep>
  Status Do(const ItemStep& step) {
    return Expect(RequestFor(step), model_.Apply(step));
  }

  Status Do(const NewTable& table) {
    model_.Apply(table);
    GROWLER_RETURN_IF_ERROR(Expect(RequestFor(table), Response(CreateTableResponse())));
    return Expect(UpdateTimeToLiveRequest{table.table, {true, kExpiry}},
                  Response(UpdateTimeToLiveResponse()));
  }

  Status Do(const NewIndex& addition) {
    model_.Apply(addition);
    const Table& table = model_.tables().at(addition.table);
    if (!table.EntriesOf(addition.index).empty()) seen_.insert("backfill");
    return Expect(RequestFor(addition), Response(UpdateTableResponse()));
  }

  Status Do(const DropIndex& drop) {
    model_.Apply(drop);
    seen_.insert("deleted index");
    return Expect(RequestFor(drop), Response(UpdateTableResponse()));
  }

  // Afterwards, every table and every index must hold just what the model says.
  Status Do(const Wait& wait) {
    model_.Apply(wait);
    GROWLER_RETURN_IF_ERROR(subject_.Advance(wait.time));
    for (const auto& [name, table] : model_.tables()) {
      GROWLER_RETURN_IF_ERROR(CheckedSegments({name}));
      for (const Index& index : table.indexes)
        GROWLER_RETURN_IF_ERROR(CheckedSegments({name, index.name}));
    }
    return {};
  }

  Status Do(const Read& read) {
    GROWLER_ASSIGN_OR_RETURN(auto segments, CheckedSegments(read));
    if (read.key_condition) {
      std::erase_if(segments[0],
                    [&](const Item& entry) { return !Holds(*read.key_condition, entry); });
      if (!read.forward) std::ranges::reverse(segments[0]);
    }
    std::int64_t segment = 0;
    for (const std::vector<Item>& entries : segments) {
      if (entries.size() > 1) NoteRead(read);
      GROWLER_RETURN_IF_ERROR(CheckPages(read, segment++, entries));
    }
    return {};
  }

  void NoteRead(const Read& read) {
    const Index& index = model_.tables().at(read.table).IndexNamed(read.index);
    const std::string what = read.key_condition ? "query " : "scan ";
    if (read.index) {
      const auto projection = static_cast<std::size_t>(*index.projection.type.value());
      seen_.insert(what + (index.local ? "local " : "global ") +
                   std::array{"ALL", "KEYS_ONLY", "INCLUDE"}[projection]);
    }
    if (index.partition.size() > 1) seen_.insert(what + "wide partition key");
    if (index.sort.size() > 1) seen_.insert(what + "wide sort key");
    if (read.limit == 1)
      seen_.insert(what + (read.deletes_last_key ? "from deleted key" : "pages"));
    if (read.filter) seen_.insert(what + "filter");
    if (read.segments > 1) seen_.insert(what + "segments");
    if (!read.forward) seen_.insert(what + "backward");
  }

  Status CheckPages(const Read& read, std::int64_t segment, const std::vector<Item>& entries) {
    std::optional<Item> start;
    std::size_t done = 0;
    do {
      const Page page = model_.PageOf(read, entries, done);
      GROWLER_RETURN_IF_ERROR(Expect(RequestFor(read, segment, start), Response(page)));
      done += static_cast<std::size_t>(page.scanned_count);
      start = page.last_evaluated_key;
      if (start && read.deletes_last_key) {
        const Item key = model_.tables().at(read.table).KeyOf(*start);
        GROWLER_RETURN_IF_ERROR(Do(Write{Write::Kind::kDelete, read.table, key}));
      }
    } while (start);
    return {};
  }

  // All that the subject has in each segment of what `read` reads, once that is found to be the
  // model's entries in a lawful order. Growler's queries keep the order of its scans among ties.
  Result<std::vector<std::vector<Item>>> CheckedSegments(const Read& read) {
    const Table& table = model_.tables().at(read.table);
    const Index& index = table.IndexNamed(read.index);
    const std::string where = read.table + " " + index.name;
    const Read plain{.table = read.table, .index = read.index, .segments = read.segments};
    std::map<std::string, Item> missing = table.EntriesOf(index);
    std::set<std::string> partitions;
    std::vector<std::vector<Item>> segments;
    for (std::int64_t segment = 0; segment < read.segments.value_or(1); ++segment) {
      GROWLER_ASSIGN_OR_RETURN(const Response page, subject_.Call(RequestFor(plain, segment, {})));
      const Item* previous = nullptr;
      for (const Item& entry : segments.emplace_back(std::get<Page>(page).items)) {
        const auto expected = missing.extract(table.IdOf(entry));
        if (!expected || expected.mapped() != entry) {
          return Difference(where + " has " + ToString(entry) +
                            "\nThe model: " + (expected ? ToString(expected.mapped()) : "none"));
        }
        const Item partition = Only(entry, index.partition);
        const bool continues = previous != nullptr && Only(*previous, index.partition) == partition;
        if (continues ? !InOrder(*previous, entry, index)
                      : !partitions.insert(ToString(partition)).second)
          return Difference(where + " has out of order " + ToString(entry));
        previous = &entry;
      }
    }
    if (!missing.empty()) return Difference(where + " lacks " + ToString(missing.begin()->second));
    return segments;
  }

  static bool InOrder(const Item& a, const Item& b, const Index& index) {
    for (const KeyAttribute& key : index.sort) {
      const std::partial_ordering order = Compare(*a.Find(key.name), *b.Find(key.name));
      if (std::is_neq(order)) return std::is_lt(order);
    }
    return true;
  }

  Result<std::vector<StreamRecord>> ReadStream(const std::string& table) {
    GROWLER_ASSIGN_OR_RETURN(const auto described, subject_.DescribeTable({table}));
    const std::string& arn = described.table.latest_stream_arn;
    GROWLER_ASSIGN_OR_RETURN(const auto stream, subject_.Send(DescribeStreamRequest{arn}));
    std::vector<StreamRecord> records;
    for (const Shard& shard : stream.stream.shards) {
      const GetShardIteratorRequest from_start{arn, shard.id, IteratorType::kTrimHorizon};
      GROWLER_ASSIGN_OR_RETURN(const auto start, subject_.Send(from_start));
      for (std::optional<std::string> next = start.iterator; next;) {
        GROWLER_ASSIGN_OR_RETURN(const auto page, subject_.Send(GetRecordsRequest{*next, 7}));
        records.insert(records.end(), page.records.begin(), page.records.end());
        next = page.records.empty() ? std::nullopt : page.next_iterator;
      }
    }
    return records;
  }

  Status CheckStream(const Table& table) {
    GROWLER_ASSIGN_OR_RETURN(const auto records, ReadStream(table.table));
    auto missing = table.stream;
    for (const StreamRecord& record : records) {
      std::vector<StreamRecord>& history = missing[table.IdOf(record.change.keys)];
      const std::string expected = history.empty() ? "none" : Show(history[0]);
      if (Show(record) != expected)
        return Difference("The stream has " + Show(record) + "\nThe model: " + expected);
      history.erase(history.begin());
      seen_.insert(record.identity ? "expiry" : expected.substr(0, expected.find(' ')));
    }
    for (const auto& [id, history] : missing) {
      if (!history.empty()) return Difference("The stream lacks " + Show(history[0]));
    }
    return {};
  }

  Subject& subject_;
  Model model_;
  RandomSteps steps_;
  std::set<std::string>& seen_;
};

}  // namespace growler::differential
