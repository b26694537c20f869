#pragma once

#include <memory>
#include <string>

#include "core/engine/engine.h"
#include "store/memory/memory_storage.h"

namespace growler::transfer {

// An empty twin of a table, on which the engine tells whether the table would take an item.
class DryRunTable {
 public:
  static Result<std::unique_ptr<DryRunTable>> Of(const TableDescription& table, Env& env);

  // The error that PutItem would give. Nothing is kept.
  Status Put(Item item);

 private:
  DryRunTable() = default;

  MemoryStorage storage_;
  std::unique_ptr<engine::Engine> engine_;
  std::string table_;
};

}  // namespace growler::transfer
