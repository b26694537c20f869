diff_sources = files(
  'answer.cc',
  'comparison.cc',
  'diff_run.cc',
  'edge_cases.cc',
  'endpoint.cc',
  'invalid_calls.cc',
  'legacy_calls.cc',
  'placeholders.cc',
  'report.cc',
  'sandbox.cc',
  'script.cc',
  'shrink.cc',
)

binary_units += {'diff': diff_sources}
