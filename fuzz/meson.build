# Each target's name, and the sources that it needs from outside the library.
fuzz_targets = {
  'expression': [],
  'http_request': files('../tools/server/request_parser.cc'),
  'stored_value': [],
  'table_metadata': [],
  'trace': [],
  'wire_request': [],
}

foreach name, sources : fuzz_targets
  executable(
    name + '_fuzzer',
    [name + '_fuzzer.cc', sources],
    dependencies: growler_dep,
    link_args: '-fsanitize=fuzzer',
  )
endforeach
