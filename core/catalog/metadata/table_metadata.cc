#include "growler/table_metadata.h"

#include <utility>

#include "core/catalog/metadata/names.h"
#include "core/catalog/metadata/schema.h"
#include "core/catalog/metadata/settings.h"
#include "core/catalog/metadata/table_document.h"

namespace growler {

using catalog::TableDocument;

TableMetadata::TableMetadata(std::shared_ptr<const TableDocument> document)
    : document_(std::move(document)) {}

Result<TableMetadata> TableMetadata::Parse(std::string_view json) {
  GROWLER_ASSIGN_OR_RETURN(Json parsed, ParseJson(json));
  GROWLER_ASSIGN_OR_RETURN(TableDocument document, catalog::ParseTableDocument(std::move(parsed)));
  return TableDocument::Seal(std::move(document));
}

int TableMetadata::format_version() const { return document_->format_version(); }

std::string TableMetadata::uuid() const { return document_->head.value("table-uuid", ""); }

std::string TableMetadata::location() const {
  return document_->head.at("location").get<std::string>();
}

Properties TableMetadata::properties() const {
  return document_->head.value("properties", Properties());
}

Schema TableMetadata::schema() const {
  return catalog::SchemaDocument::Wrap(*document_->current_schema());
}

std::string TableMetadata::ToJson() const {
  std::string text;
  document_->AppendJson(text);
  return text;
}

Result<TableMetadata> TableMetadata::WithProperties(const PropertyChanges& changes) const {
  GROWLER_RETURN_IF_ERROR(catalog::CheckChanges(changes));
  GROWLER_RETURN_IF_ERROR(catalog::CheckNotReserved(changes.set));
  TableDocument next = *document_;
  Json& properties = *next.head.emplace("properties", Json::object()).first;
  for (const std::string& key : changes.remove) properties.erase(key);
  for (const auto& [key, value] : changes.set) properties[key] = value;
  return TableDocument::Seal(std::move(next));
}

}  // namespace growler
