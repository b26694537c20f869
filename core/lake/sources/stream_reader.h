// A DynamoDB stream, shard by shard, with each parent before its children.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "growler/dynamo.h"
#include "growler/env.h"

namespace growler::lake {

// The last sequence number that was taken from each shard. It is empty for none.
using ShardPositions = std::map<std::string, std::string, std::less<>>;

// Sends the request again after an error that passes. It must be one that only reads.
Result<Response> ReadWithRetries(Dynamo& dynamo, Env& env, const Request& request);

class StreamReader {
 public:
  struct Records {
    std::string shard;
    std::vector<StreamRecord> records;
  };

  StreamReader(Dynamo& dynamo, Env& env, std::string arn, ShardPositions positions);

  // The next page that has any. Nothing once every shard seems to be at its end; the call after
  // that looks again. kTrimmedDataAccess if records have gone that were never read, or that a
  // restore has undone.
  Result<std::optional<Records>> Next();

  // Past all that Next has given.
  [[nodiscard]] const ShardPositions& positions() const { return positions_; }
  // Whether the stream has been disabled, and read to its end.
  [[nodiscard]] bool finished() const;

  static constexpr const char* kFinished = "end";  // In the place of a sequence number.

 private:
  Status ListShards();
  [[nodiscard]] bool IsFinished(const std::string& shard) const;
  Status CheckNotUndone(const std::string& shard);
  Result<GetRecordsResponse> ReadPage(const std::string& shard);

  Dynamo& dynamo_;
  Env& env_;
  std::string arn_;
  ShardPositions positions_;
  std::vector<Shard> shards_;
  bool listed_ = false;
  bool disabled_ = false;
  std::map<std::string, std::string> iterators_;
  std::map<std::string, int> short_pages_;  // In a row.
  std::set<std::string> checked_;           // At least once, by CheckNotUndone.
};

}  // namespace growler::lake
