model_sources = files(
  'base64.cc',
  'check.cc',
  'decimal.cc',
  'digest.cc',
  'dynamo.cc',
  'env.cc',
  'item_codec.cc',
  'item_rules.cc',
  'ordered_bytes.cc',
  'result.cc',
  'storage.cc',
  'text.cc',
  'value.cc',
  'wording.cc',
)

library_units += {'model': model_sources}
