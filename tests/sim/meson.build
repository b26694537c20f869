suites += {
  'sim': files(
    'catalog_test.cc',
    'linearizability_test.cc',
    'simulation_test.cc',
  ),
}
