suites += {'files_and_remote': files('files_test.cc', 'remote_dynamo_test.cc')}
suites += {'storage': files('rocksdb_upkeep_test.cc', 'storage_test.cc')}
