library_units += {'sim_lake': files('feeds.cc', 'lake_client.cc', 'mutants.cc', 'schema_run.cc', 'workloads.cc')}
