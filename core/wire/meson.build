library_sources += files(
  'decode.cc',
  'encode.cc',
  'json_reader.cc',
  'json_writer.cc',
)
