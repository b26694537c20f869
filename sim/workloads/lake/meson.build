sim_lake_sources = files(
  'feeds.cc',
  'lake_client.cc',
  'mutants.cc',
  'register_run.cc',
  'schema_run.cc',
  'workloads.cc',
)

library_units += {'sim_lake': sim_lake_sources}
