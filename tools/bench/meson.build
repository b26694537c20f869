foreach name : ['engine_benchmark', 'simulator_benchmark']
  executable(name, name + '.cc', dependencies: [growler_dep, dependency('benchmark')])
endforeach
