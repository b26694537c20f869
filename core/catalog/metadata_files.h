#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "growler/catalog.h"

namespace growler::catalog {

// kInvalidArgument if the file is not table metadata.
Result<TableMetadata> ReadMetadata(Files& files, std::string_view location);

// The metadata file that one create or commit has written, and that no table names yet.
class DraftFile {
 public:
  DraftFile(Files& files, Env& env) : files_(&files), env_(&env) {}

  // Writes the file that follows `previous`, which is empty for a table's first. Replaces the
  // draft, if there is one: no request that names it may still land.
  Status Write(const TableName& name, const TableMetadata& metadata, std::string_view previous);
  // Null until Write has succeeded.
  [[nodiscard]] const Table* table() const { return table_ ? &*table_ : nullptr; }

  // Ends the operation. Deletes the file only if the write that would name it certainly failed.
  Result<Table> Finish(const Status& outcome);

 private:
  void Discard();

  Files* files_;
  Env* env_;
  std::optional<Table> table_;
};

}  // namespace growler::catalog
