suites += {'wire': files('wire_test.cc')}
