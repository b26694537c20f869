// Exporting a schema before the write that commits it. docs/reference/schemas.md has the
// guarantees.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/catalog/catalog_context.h"
#include "core/catalog/rows.h"
#include "core/codec/json.h"
#include "growler/table_metadata.h"

namespace growler::catalog {

inline constexpr const char* kChangeDetectionProperty = "growler.change-detection";
inline constexpr const char* kSchemaVersionProperty = "growler.schema.version";
inline constexpr const char* kSchemaWriterProperty = "growler.schema.writer";

// All of a table or a view that its export depends on.
struct Exportable {
  static Exportable Of(const TableMetadata& table);
  static Exportable OfView(const Json& view);

  const Json* properties;
  const Json* schema;  // The current one.
  std::string_view uuid;

  // Changes whenever an export is due. Empty unless change detection is on.
  [[nodiscard]] std::string digest() const;
};

// The options' registry, or else the embedded one.
std::shared_ptr<SchemaRegistry> RegistryOf(const CatalogContext& context);

// What `row` must hold once `next` is current. Exports it, unless the row shows that it has been.
// No error says that the outcome is unknown, or that a race was lost: the catalog is not touched.
Result<Stamp> StampFor(const CatalogContext& context, const Row& row, const Exportable& next);
// Empty if a writer that does not export has changed the schema since.
std::string SchemaIdIn(const Row& row, const Exportable& current);

// A drop is reported only once it has landed, or else one that lost to a rename would take a live
// table's subject away. So before it, this makes sure that the registry answers.
Status CheckDropReportable(const CatalogContext& context, const Row& row);
void ReportDrop(const CatalogContext& context, const Row& row);

struct SchemaHistory {
  std::string subject;
  std::vector<SchemaVersion> versions;
  std::string current_id;  // Empty unless it is known to be the live table's or view's.
};

// Of the table or view that has this name, and of those that had it at their first export.
Result<std::vector<SchemaHistory>> SchemaHistoriesOf(const CatalogContext& context,
                                                     const TableName& name);

}  // namespace growler::catalog
