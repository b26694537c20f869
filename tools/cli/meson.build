binary_sources += files(
  'command.cc',
  'main.cc',
)
