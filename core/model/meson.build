library_sources += files(
  'base64.cc',
  'check.cc',
  'decimal.cc',
  'dynamo.cc',
  'env.cc',
  'result.cc',
  'storage.cc',
  'value.cc',
)
