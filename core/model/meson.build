model_sources = files(
  'decimal.cc',
  'dynamo.cc',
  'item_codec.cc',
  'item_rules.cc',
  'ordered_bytes.cc',
  'storage.cc',
  'value.cc',
  'wording.cc',
)

library_units += {'model': model_sources}
