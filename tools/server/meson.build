binary_sources += files(
  'dynamo_service.cc',
  'http_server.cc',
  'request_parser.cc',
  'table_gate.cc',
)
