suites += {
  'engine': files(
    'damaged_record_test.cc',
    'growth_test.cc',
    'item_test.cc',
    'maintenance_test.cc',
    'query_test.cc',
    'table_test.cc',
    'transaction_test.cc',
  ),
}
suites += {'differential': files('differential_test.cc')}
