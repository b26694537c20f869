address_sanitized = get_option('b_sanitize').contains('address')
# The ucontext variant of Boost.Context is the one that tells AddressSanitizer about stack switches.
library_dependencies += declare_dependency(
  dependencies: dependency('boost', modules: ['context'], static: static),
  compile_args: address_sanitized ? ['-DBOOST_USE_UCONTEXT', '-DBOOST_USE_ASAN'] : [],
)
subdir('search')
subdir('workloads/catalog')
subdir('workloads/lake')
sim_sources = files(
  'actors/fiber_actor.cc',
  'actors/run_context.cc',
  'actors/simulation.cc',
  'actors/world.cc',
  'chaos.cc',
  'explore.cc',
  'report/call_text.cc',
  'report/page.cc',
  'report/timeline.cc',
  'runtime/anomaly.cc',
  'runtime/fault_counts.cc',
  'runtime/fault_injector.cc',
  'runtime/fiber.cc',
  'runtime/footprint.cc',
  'runtime/polling.cc',
  'runtime/scheduler.cc',
  'runtime/violation.cc',
  'search/exhaustive.cc',
  'search/exhaustive_search.cc',
  'search/probe.cc',
  'search/sampling.cc',
  'search/serial_faults.cc',
  'search/shrink.cc',
  'search/trace_file.cc',
  'services/dynamodb/batch_parts.cc',
  'services/dynamodb/errors.cc',
  'services/dynamodb/history.cc',
  'services/dynamodb/in_flight_calls.cc',
  'services/dynamodb/past_view.cc',
  'services/dynamodb/simulated_dynamo.cc',
  'services/dynamodb/tracked_engine.cc',
  'services/dynamodb/weak_reads.cc',
)

library_units += {'sim': sim_sources}
