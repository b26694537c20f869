suites += {'model': files('decimal_test.cc', 'item_test.cc', 'result_test.cc', 'text_test.cc')}
