transfer_sources = files(
  'dry_run_table.cc',
  'export.cc',
  'export_folder.cc',
  'feed_lines.cc',
  'import.cc',
  'item_reader.cc',
  'job.cc',
  'output_file.cc',
  'spool.cc',
)

binary_units += {'transfer': transfer_sources}
