executable('embedded', 'embedded.cc', dependencies: growler_dep)
job_queue_test = executable('job_queue_test', 'job_queue_test.cc', dependencies: test_dependencies)
unit_tests += job_queue_test
test('job_queue', job_queue_test, protocol: 'gtest', timeout: 600)
