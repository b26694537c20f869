rest_sources = files(
  'exchange.cc',
  'namespace_routes.cc',
  'registry_routes.cc',
  'rest.cc',
  'table_routes.cc',
  'target.cc',
  'view_routes.cc',
)

library_units += {'rest': rest_sources}
