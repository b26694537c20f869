discovery_sources = files(
  'hudi/hudi_records.cc',
  'hudi/hudi_timeline.cc',
  'iceberg/iceberg_pointer.cc',
  'iceberg/register.cc',
  'sync/hudi_stats.cc',
  'sync/hudi_uploader.cc',
  'sync/iceberg_stats.cc',
  'sync/received.cc',
  'sync/receiver.cc',
  'sync/receiver_client.cc',
  'sync/sync.cc',
  'sync/table_stats.cc',
  'walk/detectors.cc',
  'walk/walk.cc',
)

library_units += {'discovery': discovery_sources}
