store_sources = files(
  'arrow_loader.cc',
  'aws_keyring.cc',
  'aws_profile.cc',
  'aws_settings.cc',
  'confluent_registry.cc',
  'curl.cc',
  'descriptors.cc',
  'fenced_files.cc',
  'folder_sync.cc',
  'http_client.cc',
  'lake_folders.cc',
  'local_files.cc',
  'local_path.cc',
  'memory_files.cc',
  'memory_storage.cc',
  'memory_tree.cc',
  'parquet_format.cc',
  'remote_dynamo.cc',
  's3_files.cc',
  's3_url.cc',
  'system_env.cc',
)
# Apart, so that a program that only calls a remote server links neither RocksDB nor the engine.
database_sources = files(
  'data_check.cc',
  'data_directory.cc',
  'database.cc',
  'rocksdb_batch.cc',
  'rocksdb_folder.cc',
  'rocksdb_keeper.cc',
  'rocksdb_logs.cc',
  'rocksdb_replay.cc',
  'rocksdb_space.cc',
  'rocksdb_storage.cc',
  'snapshots.cc',
)

library_units += {'store': store_sources, 'database': database_sources}
