executable(
  'engine_benchmark',
  'engine_benchmark.cc',
  dependencies: [growler_dep, dependency('benchmark')],
)
