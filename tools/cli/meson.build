binary_sources += files(
  'catalog_actions.cc',
  'catalog_command.cc',
  'catalog_output.cc',
  'command.cc',
  'main.cc',
  'serve_command.cc',
  'sim_command.cc',
)
