codec_sources = files(
  'base64.cc',
)

library_units += {'codec': codec_sources}
