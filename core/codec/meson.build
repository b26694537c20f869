codec_sources = files(
  'avro.cc',
  'base64.cc',
  'compression.cc',
  'html.cc',
  'json.cc',
)

library_units += {'codec': codec_sources}
