#include "core/catalog/swap.h"

#include <algorithm>
#include <cstdint>

#include "core/catalog/client.h"
#include "core/catalog/metadata/table_versions.h"
#include "core/catalog/metadata_files.h"

namespace growler::catalog {
namespace {

enum class Fate : std::uint8_t { kLanded, kLost, kUnclear };

// Finds out what became of a swap from `before` to `location` whose condition failed.
//
// A table's files form one line, through any renames, so whichever file follows before.location
// names the winner. Registering a file starts another line, which says nothing about this one.
class Inquiry {
 public:
  Inquiry(Client& client, const CatalogContext& context, Pointer before, std::string_view location)
      : client_(&client), context_(&context), before_(std::move(before)), location_(location) {}

  Fate Run(const TableName& name) {
    const Result<Row> table = client_->Read(KeyOf(name));
    if (table && table->exists()) {
      const Pointer now = PointerOf(*table);
      // Renamed away and back. Only the present state proves this; a departure may be an old one.
      if (OnSameLine(now) && now.location == before_.location) return Fate::kLost;
      if (const Fate fate = Ask({now}); fate != Fate::kUnclear) return fate;
    }
    const Result<Row> parent = client_->Read(KeyOf(name.parent));
    return parent ? Ask(Departures(*parent)) : Fate::kUnclear;
  }

 private:
  [[nodiscard]] bool OnSameLine(const Pointer& witness) const {
    return witness.registration == before_.registration;
  }

  // Tries what the witnesses say themselves before it reads any of their files.
  Fate Ask(const std::vector<Pointer>& witnesses) {
    for (const Pointer& witness : witnesses) {
      if (witness.version == before_.version) return Fate::kLost;  // It left as we had read it.
      const Fate fate = FateIn(witness, {witness.previous_location});
      if (fate != Fate::kUnclear) return fate;
    }
    for (const Pointer& witness : witnesses) {
      const Result<TableMetadata> metadata = ReadMetadata(*context_, witness.location);
      const Fate fate = metadata ? FateIn(witness, EarlierLocations(*metadata)) : Fate::kUnclear;
      if (fate != Fate::kUnclear) return fate;
    }
    return Fate::kUnclear;
  }

  // `earlier` are the files just before the witness's own, with no gaps.
  [[nodiscard]] Fate FateIn(const Pointer& witness, const std::vector<std::string>& earlier) const {
    if (witness.location == location_ || std::ranges::count(earlier, location_) > 0) {
      return Fate::kLanded;
    }
    const bool saw_base = OnSameLine(witness) && std::ranges::count(earlier, before_.location) > 0;
    return saw_base ? Fate::kLost : Fate::kUnclear;
  }

  Client* client_;
  const CatalogContext* context_;
  Pointer before_;
  std::string_view location_;
};

}  // namespace

Status Swap(const CatalogContext& context, const TableName& name, const Row& row,
            const std::string& location, const Stamp& stamp) {
  Client client(context);
  Status swapped = client.Update(SwapLocation(row, location, stamp, context.env));
  if (swapped || swapped.error().code != ErrorCode::kConditionalCheckFailed) return swapped;

  const Fate fate = Inquiry(client, context, PointerOf(row), location).Run(name);
  if (fate == Fate::kLanded) return {};
  if (fate == Fate::kLost) return LostRace();
  return Fail(ErrorCode::kOutcomeUnknown,
              "The commit to {} may or may not have been made: the table changed meanwhile, and "
              "its history does not tell whether {} is part of it",
              ToString(name), location);
}

}  // namespace growler::catalog
