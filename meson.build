project(
  'growler',
  'cpp',
  version: '0.1.0',
  license: 'Apache-2.0',
  meson_version: '>=1.0',
  default_options: ['cpp_std=c++20', 'optimization=2', 'debug=false', 'warning_level=2'],
)

compiler = meson.get_compiler('cpp')
protoc = find_program('protoc')
sanitized = get_option('b_sanitize') != 'none'

add_project_arguments(
  '-DGROWLER_VERSION="@0@"'.format(meson.project_version()),
  '-ffunction-sections',
  '-fdata-sections',
  '-Wshadow',
  # Requests are written with designated initialisers, which leave most fields out on purpose.
  '-Wno-missing-field-initializers',
  language: 'cpp',
)
if get_option('fuzzers')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'cpp')
  add_project_link_arguments('-fsanitize=fuzzer-no-link', language: 'cpp')
endif

# Static archives make the binary start several times faster. rocksdb.pc omits what RocksDB needs.
static = not sanitized
library_dependencies = [
  dependency('threads'),
  dependency('protobuf-lite', static: static),
  dependency('rocksdb', static: static),
  dependency('zlib', static: static),
]
if static
  foreach name : ['snappy', 'gflags', 'bz2', 'lz4', 'zstd']
    library_dependencies += compiler.find_library(name, static: true)
  endforeach
endif
if static and compiler.get_id() == 'gcc'
  fmt = static_library('fmt', 'core/model/fmt_definitions.cc', cpp_args: '-fkeep-inline-functions')
  library_dependencies += declare_dependency(link_with: fmt)
else
  library_dependencies += dependency('fmt')
endif
foreach header : ['boost/json/basic_parser.hpp', 'fmt/core.h', 'tl/expected.hpp', 'xxhash.h']
  compiler.has_header(header, required: true)
endforeach

# Each folder adds its own files to these.
library_sources = []
binary_sources = []
subdir('core/model')
subdir('core/expression')
subdir('core/engine')
subdir('core/wire')
subdir('core/catalog')
subdir('store')
subdir('sim')
subdir('tools/server')
subdir('tools/cli')

includes = include_directories('.', 'include')
libgrowler = static_library(
  'growler',
  library_sources,
  include_directories: includes,
  dependencies: library_dependencies,
)
growler_dep = declare_dependency(
  link_with: libgrowler,
  include_directories: includes,
  dependencies: library_dependencies,
)
meson.override_dependency('growler', growler_dep)

fast_start_link_args = ['-static-libstdc++', '-static-libgcc', '-Wl,--gc-sections']
fast_start_link_args += compiler.get_supported_link_arguments('-Wl,-z,pack-relative-relocs')
growler = executable(
  'growler',
  binary_sources,
  dependencies: [growler_dep, dependency('CLI11')],
  link_args: static ? fast_start_link_args : [],
)

if get_option('tests')
  subdir('tests')
  subdir('tools/bench')
  subdir('docs/examples')
endif
if get_option('fuzzers')
  subdir('fuzz')
endif
