// Litmus tests of the fault model: tiny programs, and every outcome that they can have.
//
// The table has items a and b in one partition, and z in another. Each starts with n = 0 and
// tag = "old". A program's calls give their results as short words.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include "growler/simulator.h"

namespace growler::sim::litmus {

using Words = std::string;
using Outcomes = std::set<Words>;

inline constexpr const char* kTable = "items";
inline constexpr const char* kGlobalIndex = "by-tag";
inline constexpr const char* kLocalIndex = "by-n";

enum class Read : bool { kEventual, kStrong };

// A braced list is evaluated from left to right, so the calls in one are made in order.
inline Words Say(const std::vector<Words>& parts, const char* separator = " ") {
  Words all;
  for (const Words& part : parts) {
    if (!part.empty()) all += (all.empty() ? "" : separator) + part;
  }
  return all;
}

inline Words WordFor(const Error& error) {
  std::vector<Words> reasons;
  reasons.reserve(error.reasons.size());
  for (const CancellationReason& reason : error.reasons) reasons.push_back(reason.code);
  switch (error.code) {
    case ErrorCode::kConditionalCheckFailed:
      return "refused";
    case ErrorCode::kTransactionCanceled:
      return "cancelled(" + Say(reasons, ",") + ")";
    case ErrorCode::kTransactionConflict:
      return "conflict";
    case ErrorCode::kTransactionInProgress:
      return "in-progress";
    case ErrorCode::kThrottling:
    case ErrorCode::kProvisionedThroughputExceeded:
    case ErrorCode::kRequestLimitExceeded:
      return "throttled";
    case ErrorCode::kInternalServerError:
      return "500";
    case ErrorCode::kNoReply:
      return "timeout";
    default:
      return Words(NameOf(error.code));
  }
}

template <typename T>
Words WordFor(const Result<T>& reply) {
  return reply ? "ok" : WordFor(reply.error());
}

inline Item KeyOf(char id) { return {{"part", id == 'z' ? "q" : "p"}, {"id", std::string(1, id)}}; }

inline Item ItemOf(char id, int n) {
  Item item = KeyOf(id);
  item.Set("n", n);
  item.Set("tag", "old");
  return item;
}

inline Words IdOf(const Item& item) { return *item.Find<std::string>("id"); }
inline Words NumberOf(const Item& item) { return item.Find<Decimal>("n")->ToString(); }

// As in "a1b0".
inline Words WordFor(const std::vector<Item>& items) {
  Words word;
  for (const Item& item : items) word += IdOf(item) + NumberOf(item);
  return word.empty() ? "-" : word;
}

inline Words WordFor(const Result<Page>& page) {
  return page ? WordFor(page->items) : WordFor(page.error());
}

inline UpdateItemRequest Increment(char id) {
  return {.table = kTable, .key = KeyOf(id), .update = "ADD n :one", .values = {{":one", 1}}};
}

inline UpdateItemRequest IncrementIf(char id, int n) {
  UpdateItemRequest request = Increment(id);
  request.condition = "n = :n";
  request.values.Set(":n", n);
  return request;
}

// Adds 1 to each item, in a transaction.
inline TransactWriteItemsRequest IncrementAll(const std::string& ids,
                                              std::optional<std::string> token = std::nullopt) {
  TransactWriteItemsRequest request{.token = std::move(token)};
  for (const char id : ids) request.actions.emplace_back(Increment(id));
  return request;
}

inline Words Send(Dynamo& db, const Request& request) { return WordFor(db.Call(request)); }

inline Words Get(Dynamo& db, char id, Read read = Read::kStrong) {
  const auto reply =
      db.GetItem({.table = kTable, .key = KeyOf(id), .consistent_read = read == Read::kStrong});
  if (!reply) return WordFor(reply.error());
  return reply->item ? NumberOf(*reply->item) : "-";
}

// Of the partition of a and b.
inline Words Query(Dynamo& db, Read read, std::optional<std::string> index = std::nullopt) {
  return WordFor(db.Query({.table = kTable,
                           .index = std::move(index),
                           .key_condition = "part = :p",
                           .values = {{":p", "p"}},
                           .consistent_read = read == Read::kStrong}));
}

// Unprocessed keys follow a "+".
inline Words BatchGet(Dynamo& db, const std::string& ids, Read read) {
  KeysToGet wanted{.consistent_read = read == Read::kStrong};
  for (const char id : ids) wanted.keys.push_back(KeyOf(id));
  auto reply = db.BatchGetItem({.tables = {{kTable, wanted}}});
  if (!reply) return WordFor(reply.error());
  Words word = WordFor(reply->responses[kTable]);
  for (const Item& key : reply->unprocessed_keys[kTable].keys) word += "+" + IdOf(key);
  return word;
}

// Sets n in each item. Unprocessed items follow a "+".
inline Words BatchPutAll(Dynamo& db, const std::string& ids, int n) {
  std::vector<BatchWrite> writes;
  for (const char id : ids) writes.emplace_back(BatchPut{ItemOf(id, n)});
  auto reply = db.BatchWriteItem({.tables = {{kTable, writes}}});
  if (!reply) return WordFor(reply.error());
  Words word = "ok";
  for (const BatchWrite& write : reply->unprocessed_items[kTable]) {
    word += "+" + IdOf(std::get<BatchPut>(write).item);
  }
  return word;
}

inline Words TransactGet(Dynamo& db, const std::string& ids) {
  TransactGetItemsRequest request;
  for (const char id : ids) request.gets.push_back({.table = kTable, .key = KeyOf(id)});
  const auto reply = db.TransactGetItems(request);
  if (!reply) return WordFor(reply.error());
  std::vector<Item> items;
  for (const GetItemResponse& got : reply->responses) items.push_back(got.item.value());
  return WordFor(items);
}

inline Status MakeTable(Dynamo& db) {
  const Projection all{ProjectionType::kAll};
  const auto created = db.CreateTable(
      {.table = kTable,
       .attributes = {{"part", ScalarType::kString},
                      {"id", ScalarType::kString},
                      {"tag", ScalarType::kString},
                      {"n", ScalarType::kNumber}},
       .key_schema = {{"part", KeyType::kHash}, {"id", KeyType::kRange}},
       .global_indexes = {{kGlobalIndex, {{"tag", KeyType::kHash}}, all}},
       .local_indexes = {{kLocalIndex, {{"part", KeyType::kHash}, {"n", KeyType::kRange}}, all}},
       .billing_mode = BillingMode::kPayPerRequest});
  if (!created) return Failure(created.error());
  for (const char id : {'a', 'b', 'z'}) {
    const auto put = db.PutItem({.table = kTable, .item = ItemOf(id, 0)});
    if (!put) return Failure(put.error());
  }
  return {};
}

struct Client {
  Dynamo& db;
  Env& env;
};

struct Program {
  std::vector<std::function<Words(Client)>> actors;
  std::string shown;  // The items whose final n ends each outcome.

  // An outcome is "FIRST ACTOR | SECOND ACTOR => FINAL ITEMS". An actor that crashed says "dead".
  [[nodiscard]] Outcomes Under(Faults faults, std::size_t max_faults = 1) const;
};

inline Outcomes Program::Under(Faults faults, std::size_t max_faults) const {
  Outcomes outcomes;
  const Options options{.set_up = [](Dynamo& db, Files& /*files*/) { return MakeTable(db); },
                        .faults = std::move(faults),
                        .max_faults = max_faults};
  const Verdict verdict = Explore(options, [&](Race& race) {
    std::vector<Words> said(actors.size(), "dead");
    for (std::size_t i = 0; i < actors.size(); ++i) {
      race.Spawn(std::to_string(i),
                 [&, i](Actor& actor) { said[i] = actors[i]({actor.dynamo(), actor.env()}); });
    }
    race.Run([&](Dynamo& db) {
      Words end;
      for (const char id : shown) end += id + Get(db, id);
      outcomes.insert(Say({Say(said, " | "), end}, " => "));
    });
  });
  EXPECT_EQ(verdict.kind, Verdict::Kind::kClean) << verdict.report;
  return outcomes;
}

// An actor that makes one call.
inline std::function<Words(Client)> Sends(Request request) {
  return [request = std::move(request)](Client c) { return Send(c.db, request); };
}

inline Faults AllBut(const Faults& left_out) {
  Faults faults = AllFaults();
  for (const Fault fault : left_out) faults.erase(fault);
  return faults;
}

// The documented faults, and the three switches.
inline Faults Everything() {
  Faults faults = AllFaults();
  faults.insert({Fault::kBatchConflict, Fault::kUnprocessedApplied, Fault::kRememberedCancel});
  return faults;
}

inline Outcomes operator+(Outcomes some, Outcomes more) {
  some.merge(more);
  return some;
}

}  // namespace growler::sim::litmus
