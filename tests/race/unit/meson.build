suites += {
  'race': files(
    'comparison_test.cc',
    'environment_test.cc',
    'normalizer_test.cc',
    'quick_start_test.cc',
    'quoting_test.cc',
    'random_ids_test.cc',
    'scenario_test.cc',
    'stable_keys_test.cc',
  ),
}
suite_objects += {'race': race_objects}
