suites += {'base': files('retry_test.cc')}
