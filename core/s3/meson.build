subdir('storage')
library_dependencies += dependency('expat', static: static)
s3_sources = files(
  'integrity_check.cc',
  'object_store.cc',
  'planning/buckets.cc',
  'planning/completion.cc',
  'planning/conditions.cc',
  'planning/listings.cc',
  'planning/metadata.cc',
  'planning/object_reads.cc',
  'planning/object_writes.cc',
  'planning/payload.cc',
  'planning/planner.cc',
  'planning/tagging.cc',
  'planning/uploads.cc',
  'storage/content.cc',
  'storage/layout.cc',
  'storage/staging.cc',
)
# Apart, so that a client of S3 does not link the store.
s3_wire_sources = files(
  'wire/aws_chunked.cc',
  'wire/checksum.cc',
  'wire/encoded_words.cc',
  'wire/errors.cc',
  'wire/request.cc',
  'wire/unserved.cc',
  'wire/xml.cc',
)

library_units += {'s3': s3_sources, 's3_wire': s3_wire_sources}
