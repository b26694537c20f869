library_units += {'sim_lake': files('feeds.cc', 'lake_client.cc', 'mutants.cc', 'register_run.cc', 'schema_run.cc', 'workloads.cc')}
