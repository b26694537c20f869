library_sources += files(
  'curl.cc',
  'data_directory.cc',
  'database.cc',
  'descriptors.cc',
  'local_files.cc',
  'local_path.cc',
  'memory_files.cc',
  'memory_storage.cc',
  'remote_dynamo.cc',
  'rocksdb_env.cc',
  'rocksdb_storage.cc',
  'system_env.cc',
)
