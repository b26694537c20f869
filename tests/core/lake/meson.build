suites += {'lake': files('index_file_test.cc', 'stream_reader_test.cc', 'values_test.cc')}
