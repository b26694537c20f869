discovery_sources = files(
  'detectors.cc',
  'figures.cc',
  'hudi_figures.cc',
  'hudi_records.cc',
  'hudi_timeline.cc',
  'hudi_uploader.cc',
  'iceberg_figures.cc',
  'iceberg_pointer.cc',
  'received.cc',
  'receiver.cc',
  'receiver_client.cc',
  'register.cc',
  'sync.cc',
  'walk.cc',
)

library_units += {'discovery': discovery_sources}
