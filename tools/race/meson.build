race_sources = files(
  'agenda.cc',
  'child.cc',
  'comparison.cc',
  'environment.cc',
  'folder_watch.cc',
  'gate.cc',
  'grounds.cc',
  'guest.cc',
  'judge.cc',
  'keeper.cc',
  'outcome.cc',
  'performance.cc',
  'polling.cc',
  'quoting.cc',
  'rehearsal.cc',
  'report.cc',
  'scenario.cc',
  'scenario_file.cc',
  'search.cc',
  'serial_oracle.cc',
  'stable_keys.cc',
  'steps.cc',
  'summary.cc',
  'telling.cc',
  'trace.cc',
  'troupe.cc',
  'venue.cc',
  'verdict.cc',
)

binary_units += {'race': race_sources}
regex_sources += files('ids.cc')
binary_dependencies += dependency('yaml-cpp', static: static)
