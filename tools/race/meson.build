race_sources = files(
  'agenda.cc',
  'check/checker.cc',
  'check/comparison.cc',
  'check/outcome.cc',
  'check/serial_baseline.cc',
  'check/serial_oracle.cc',
  'endpoint/endpoint.cc',
  'process/child.cc',
  'process/environment.cc',
  'process/folder_watch.cc',
  'process/supervisor.cc',
  'report.cc',
  'report/timeline.cc',
  'report/trace.cc',
  'run/actor_group.cc',
  'run/actor_process.cc',
  'run/execution.cc',
  'run/fixture.cc',
  'run/polling.cc',
  'run/quoting.cc',
  'run/stable_keys.cc',
  'run/steps.cc',
  'run/worker.cc',
  'scenario/scenario.cc',
  'scenario/scenario_file.cc',
  'search.cc',
  'summary.cc',
  'verdict.cc',
)

binary_units += {'race': race_sources}
regex_sources += files('endpoint/normalizer.cc')
binary_dependencies += dependency('yaml-cpp', static: static)
