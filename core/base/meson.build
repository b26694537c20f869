base_sources = files(
  'check.cc',
  'digest.cc',
  'env.cc',
  'result.cc',
  'retry.cc',
  'text.cc',
)

library_units += {'base': base_sources}
