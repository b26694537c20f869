server_sources = files(
  'address_space.cc',
  'admin_routes.cc',
  'caller.cc',
  'databases.cc',
  'dynamo_replies.cc',
  'dynamo_service.cc',
  'event_loop.cc',
  'hosted_database.cc',
  'http_server.cc',
  'log.cc',
  'origin_guard.cc',
  'receiver_service.cc',
  'rest_service.cc',
  'sha256.cc',
  'sigv4.cc',
  'token_guard.cc',
  'upkeep_thread.cc',
)

binary_units += {'server': server_sources}
# Its CRC-32 is several times as fast as zlib's, and each reply has one.
binary_dependencies += dependency('libdeflate', static: static)
# It sets Beast's options, which must not reach the other files.
binary_units += {'request_parser': files('request_parser.cc')}
