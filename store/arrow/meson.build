# Finds Apache Arrow: the system's, or else the one in a pyarrow wheel. Only the release in
# requirements.txt is tested.
arrow = dependency('arrow', version: '>=21', method: 'pkg-config', include_type: 'system', required: false)
arrow_rpath = ''
arrow_libraries = []
arrow_config = get_option('arrow_dir') / 'include/arrow/util/config.h'
fs = import('fs')
if arrow.found()
  # Newer releases keep each object store in a library of its own.
  arrow = declare_dependency(
    dependencies: [
      arrow,
      dependency('arrow-s3', method: 'pkg-config', required: false),
      dependency('arrow-gcs', method: 'pkg-config', required: false),
      dependency('arrow-azure', method: 'pkg-config', required: false),
      dependency('parquet', method: 'pkg-config', include_type: 'system'),
    ],
  )
elif get_option('arrow_dir') != '' and fs.is_file(arrow_config)
  arrow_rpath = get_option('arrow_dir')
  arrow_abi = fs.read(arrow_config).split('ARROW_SO_VERSION "')[1].split('"')[0]
  foreach name : ['arrow', 'arrow_s3', 'arrow_gcs', 'arrow_azure', 'parquet']
    path = arrow_rpath / 'lib@0@.so.@1@'.format(name, arrow_abi)
    arrow_libraries += fs.is_file(path) ? [path] : []
  endforeach
  arrow = declare_dependency(
    compile_args: '-isystem' + arrow_rpath / 'include',
    link_args: arrow_libraries,
  )
elif get_option('arrow_dir') != ''
  warning('There is no', arrow_config, 'so the Arrow module is not built')
endif
