http_sources = files(
  'address_space.cc',
  'event_loop.cc',
  'http_server.cc',
)

binary_units += {'http': http_sources}
# It sets Beast's options, which must not reach the other files.
binary_units += {'request_parser': files('request_parser.cc')}
