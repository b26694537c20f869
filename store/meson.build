store_sources = files(
  'arrow/arrow_loader.cc',
  'arrow/parquet_format.cc',
  'aws/aws_profile.cc',
  'aws/aws_settings.cc',
  'aws/credentials_provider.cc',
  'aws/remote_dynamo.cc',
  'aws/s3_files.cc',
  'aws/s3_url.cc',
  'files/allow_listed_files.cc',
  'files/lake_folders.cc',
  'files/local_files.cc',
  'files/local_path.cc',
  'http/confluent_registry.cc',
  'http/curl.cc',
  'http/http_client.cc',
  'memory/memory_files.cc',
  'memory/memory_storage.cc',
  'memory/memory_tree.cc',
  'os/descriptors.cc',
  'os/folder_sync.cc',
  'os/system_env.cc',
)
# Apart, so that a program that only calls a remote server links neither RocksDB nor the engine.
database_sources = files(
  'data_check.cc',
  'database.cc',
  'rocksdb/data_directory.cc',
  'rocksdb/rocksdb_batch.cc',
  'rocksdb/rocksdb_folder.cc',
  'rocksdb/rocksdb_logs.cc',
  'rocksdb/rocksdb_recovery.cc',
  'rocksdb/rocksdb_replay.cc',
  'rocksdb/rocksdb_space.cc',
  'rocksdb/rocksdb_storage.cc',
  'snapshots.cc',
)

library_units += {'store': store_sources, 'database': database_sources}
