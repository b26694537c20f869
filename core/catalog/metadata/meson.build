catalog_metadata_sources = files(
  'commit_rules.cc',
  'layout_updates.cc',
  'names.cc',
  'requirements.cc',
  'schema.cc',
  'settings.cc',
  'snapshot_updates.cc',
  'table_document.cc',
  'table_metadata.cc',
  'table_versions.cc',
  'transforms.cc',
  'updates.cc',
  'values.cc',
  'view_metadata.cc',
)

library_units += {'catalog_metadata': catalog_metadata_sources}
