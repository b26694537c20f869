base_sources = files(
  'check.cc',
  'digest.cc',
  'env.cc',
  'result.cc',
  'text.cc',
)

library_units += {'base': base_sources}
