suites += {'lake': files('stream_reader_test.cc', 'values_test.cc')}
