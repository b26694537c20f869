catalog_sources = files(
  'catalog.cc',
  'client.cc',
  'commits.cc',
  'listings.cc',
  'metadata_cache.cc',
  'metadata_files.cc',
  'namespaces.cc',
  'place.cc',
  'purge.cc',
  'relations.cc',
  'rows.cc',
  'schemas/avro_writer.cc',
  'schemas/embedded_registry.cc',
  'schemas/export.cc',
  'schemas/identifiers.cc',
  'schemas/protobuf_descriptor.cc',
  'schemas/protobuf_writer.cc',
  'swap.cc',
  'tables.cc',
  'views.cc',
)

library_units += {'catalog': catalog_sources}
subdir('metadata')
subdir('rest')
