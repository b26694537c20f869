// What the updates of tables and of views share.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/codec/json.h"

namespace growler::catalog {

// Whether an update changed anything. Nothing if its action is somebody else's.
using Applied = Result<std::optional<bool>>;

// Of a kind whose cost grows with the metadata, such as add-schema.
class CostlyUpdates {
 public:
  Status Count();

 private:
  int count_ = 0;
};

// assign-uuid, set-location, set-properties and remove-properties.
Applied ApplyCommonUpdate(std::string_view action, const Json& update, const char* uuid_key,
                          Json& metadata);

// The id in the member `key`, where -1 stands for what the same commit added last.
Result<std::int64_t> IdOrLastAdded(const Json& update, std::string_view owner, const char* key,
                                   std::optional<std::int64_t> last_added);

bool IsSameUuid(std::string_view one, std::string_view other);

}  // namespace growler::catalog
