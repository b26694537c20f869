address_sanitized = get_option('b_sanitize').contains('address')
# The ucontext variant of Boost.Context is the one that tells AddressSanitizer about stack switches.
library_dependencies += declare_dependency(
  dependencies: dependency('boost', modules: ['context'], static: static),
  compile_args: address_sanitized ? ['-DBOOST_USE_UCONTEXT', '-DBOOST_USE_ASAN'] : [],
)
subdir('catalog')
subdir('lake')
sim_sources = files(
  'anomaly.cc',
  'chaos.cc',
  'chooser.cc',
  'effects.cc',
  'explore.cc',
  'fault_counts.cc',
  'faults/batch_parts.cc',
  'faults/cloud.cc',
  'faults/dice.cc',
  'faults/history.cc',
  'faults/ledger.cc',
  'faults/ongoing.cc',
  'faults/past_view.cc',
  'faults/refusals.cc',
  'faults/weak_reads.cc',
  'fiber.cc',
  'polling.cc',
  'port.cc',
  'search/exhaustive.cc',
  'search/exhaustive_search.cc',
  'search/probe.cc',
  'search/sampling.cc',
  'search/serial_faults.cc',
  'search/shrink.cc',
  'show/call_text.cc',
  'show/page.cc',
  'show/timeline.cc',
  'simulation.cc',
  'stage.cc',
  'trace_file.cc',
  'violation.cc',
  'world.cc',
)

library_units += {'sim': sim_sources}
