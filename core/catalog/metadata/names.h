// The rules for names, locations and properties, and the errors that several operations share.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "core/base/check.h"
#include "growler/catalog.h"

namespace growler::catalog {

inline constexpr std::size_t kMaxLocationBytes = 4096;
inline constexpr const char* kDefaultLocation = "default_location";
// Names the folder of a lake table's files that Iceberg knows nothing of.
inline constexpr const char* kExtrasProperty = "growler.lake.extras";

// Tables and views share one set of names.
enum class Relation : std::uint8_t { kTable, kView };

// "Table" or "View".
std::string_view NounFor(Relation relation);

Failure NoSuchNamespace(const Namespace& name);
Failure NoSuchTable(const TableName& name);
Failure NoSuch(Relation relation, const TableName& name);
Failure StaleBase(const TableName& name, std::string_view base, std::string_view current);

Status CheckName(const Namespace& name);
Status CheckName(const TableName& name);
Status CheckLocation(std::string_view location);
// For a folder in which clients will write.
Status CheckClientFolder(std::string_view location);
// The property may be absent.
Status CheckLocationProperty(const Properties& properties, std::string_view key);
Status CheckProperties(const Properties& properties);
Status CheckChanges(const PropertyChanges& changes);

Properties Changed(Properties properties, const PropertyChanges& changes);

// Splits at every dot. Checks nothing.
Namespace SplitLevels(std::string_view dotted);

// `name` as one step of a path or URL, whatever it holds.
std::string ToFolderName(std::string_view name);
// Beside the table's location, where no engine's clean-up of orphans looks and no table can be.
std::string ExtrasFolderFor(std::string_view location, std::string_view table_uuid);
std::string_view WithoutTrailingSlashes(std::string_view location);

}  // namespace growler::catalog
