library_sources += files('memory_files.cc')
library_sources += files(
  'data_directory.cc',
  'database.cc',
  'memory_storage.cc',
  'rocksdb_storage.cc',
  'system_env.cc',
)
