suites += {'expression': files('expression_test.cc')}
