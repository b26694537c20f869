suites += {'files_and_remote': files('files_test.cc', 'remote_dynamo_test.cc')}
suites += {'storage': files('storage_test.cc')}
