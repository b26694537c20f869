// A stream stays readable for a day after it is turned off or its table is deleted. Test suites
// leave thousands behind, so these are kept in storage and not in the Schema. Each is a Table that
// holds only what the stream needs.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "core/engine/storage/changes.h"
#include "core/model/storage.h"

namespace growler::engine {

// The time when it opened, in ISO 8601. It ends the stream's ARN.
std::string LabelOf(const ChangeLog& stream);

// The record that keeps the table's stream once it has closed.
Mutation CloseStream(const Table& table, ChangeLog stream, Time now);

// These pass over streams that have lapsed.
class ClosedStreams {
 public:
  ClosedStreams(const StorageReader& storage, std::uint32_t database_id, Time now)
      : storage_(storage), database_id_(database_id), now_(now) {}

  // Null if there is none.
  Result<TableRef> Find(std::string_view table, std::string_view label) const;
  // Of one table name or of all, the latest of a name first, while the visitor gives true.
  Status Visit(std::optional<std::string_view> table,
               const std::function<bool(const Table&)>& visit) const;

  // Deletes those that have lapsed, with their records. Returns a time before which no other will.
  Result<Time> DropLapsed(WriteBatch& batch) const;

 private:
  Status VisitAll(const std::string& prefix,
                  const std::function<bool(const Table&, const ChangeLog&)>& visit) const;
  [[nodiscard]] bool HasLapsed(const ChangeLog& stream) const;

  const StorageReader& storage_;
  std::uint32_t database_id_;
  Time now_;
};

}  // namespace growler::engine
