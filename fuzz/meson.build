foreach name : ['table_metadata']
  executable(
    name + '_fuzzer',
    name + '_fuzzer.cc',
    dependencies: growler_dep,
    link_args: '-fsanitize=fuzzer',
  )
endforeach
