#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/model/storage.h"
#include "growler/dynamo.h"

namespace growler::engine {

// Makes an import of any size whole or nothing. Its items wait in storage until one write commits
// them, and only then go into the table. An engine settles any import when it starts.
// Nothing else may write to the database from the first Add to the end of Settle.
class StagedImport {
 public:
  // Told of each batch that has gone into the table. An error stops the work.
  using Progress = std::function<Status(std::size_t items)>;
  using Send = std::function<Result<Response>(const Request&)>;  // To the engine.

  StagedImport(Storage& storage, std::uint32_t database_id);

  // The name of the table, if an import is committed and not yet settled.
  static Result<std::optional<std::string>> CommittedTable(const StorageReader& storage,
                                                           std::uint32_t database_id);

  // The table must take these as one BatchWriteItem.
  Status Add(const std::vector<Item>& batch);
  Status Commit(const std::string& table);

  // Finishes an import that was committed, and drops one that was not. After an error, another call
  // goes on from there. But an item collection that is full ends the import, with that error.
  Status Settle(const Send& send, const Progress& progress = {});

 private:
  [[nodiscard]] std::string KeyOf(std::uint64_t batch) const;
  // Returns how many items it held: zero past the last.
  Result<std::size_t> ApplyBatch(const Send& send, const std::string& table, std::string& position);

  Storage& storage_;
  std::uint32_t database_id_;
  std::uint64_t batches_ = 0;
};

}  // namespace growler::engine
