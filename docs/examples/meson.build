executable('embedded', 'embedded.cc', dependencies: growler_dep)
test(
  'job_queue',
  executable('job_queue_test', 'job_queue_test.cc', dependencies: [growler_dep, gtest]),
  protocol: 'gtest',
  timeout: 600,
)
