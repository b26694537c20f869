binary_sources += files(
  'command.cc',
  'main.cc',
  'serve_command.cc',
)
