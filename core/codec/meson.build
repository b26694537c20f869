codec_sources = files(
  'avro.cc',
  'base64.cc',
  'calendar.cc',
  'compression.cc',
  'html.cc',
  'http.cc',
  'json.cc',
  'saved_text.cc',
  'url.cc',
  'zlib_stream.cc',
)

library_units += {'codec': codec_sources}
