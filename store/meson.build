library_sources += files('memory_files.cc')
