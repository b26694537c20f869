address_sanitized = get_option('b_sanitize').contains('address')
# The ucontext variant of Boost.Context is the one that tells AddressSanitizer about stack switches.
library_dependencies += declare_dependency(
  dependencies: dependency('boost', modules: ['context'], static: static),
  compile_args: address_sanitized ? ['-DBOOST_USE_UCONTEXT', '-DBOOST_USE_ASAN'] : [],
)
library_sources += files(
  'call_text.cc',
  'catalog/campaign.cc',
  'catalog/checks.cc',
  'catalog/client.cc',
  'catalog/model.cc',
  'catalog/mutants.cc',
  'catalog/report.cc',
  'catalog/runner.cc',
  'catalog/scenario.cc',
  'catalog/wording.cc',
  'catalog/workloads.cc',
  'chooser.cc',
  'fiber.cc',
  'simulation.cc',
  'world.cc',
)
