suites += {'files_and_remote': files(
  'aws_settings_test.cc',
  'fenced_files_test.cc',
  'files_test.cc',
  'folder_sync_test.cc',
  'remote_dynamo_test.cc',
)}
suites += {'data_check': files('data_check_test.cc', 'format_test.cc')}
suites += {'storage': files(
  'catalog_power_loss_test.cc',
  'disk_fault_test.cc',
  'disk_space_test.cc',
  'memory_tree_test.cc',
  'rocksdb_upkeep_test.cc',
  'storage_test.cc',
)}

# tests/rest/test_s3.py runs it, since it needs a server.
executable(
  's3_files_test',
  's3_files_test.cc',
  dependencies: test_dependencies,
  override_options: ['optimization=0'],
)
