suites += {'codec': files('codec_test.cc')}
