discovery_tool_sources = files(
  'configuration.cc',
  'http_transport.cc',
  'inventory.cc',
  'report_page.cc',
  'report_text.cc',
)

binary_units += {'discovery_tool': discovery_tool_sources}
regex_sources += files('exclusions.cc')
