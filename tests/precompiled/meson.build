# Meson would precompile a header again for each target, so these rules share one among all.
# Each variant is a header, and an object that holds the code of its functions and templates.
variants = {'product': []}
if get_option('tests')
  # No fuzzer follows the coverage of a test's own code.
  variants += {'tests': ['-DGROWLER_PRECOMPILE_GTEST', '-fno-sanitize=fuzzer-no-link']}
endif

# Inline functions that nothing calls refer to these, which libstdc++ and GoogleTest do not export.
link_arguments = []
foreach symbol : [
  '_ZN7testing8internal15PrintU8StringToERKNSt7__cxx1112basic_stringIDuSt11char_traitsIDuESaIDuEEEPSo',
  '_ZN7testing8internal7PrintToEPKDuPSo',
  '_ZNSt10filesystem7__cxx114path5_List4typeENS1_5_TypeE',
]
  link_arguments += '-Wl,--defsym=@0@=main'.format(symbol)
endforeach

foreach name, arguments : variants
  settings = {
    'include_directories': includes,
    'dependencies': [library_dependencies, name == 'tests' ? dependency('gmock') : []],
    'pic': true,
    'build_by_default': false,
  }
  as_object = static_library(
    name + '_header',
    'common.cc',
    cpp_args: [arguments, '-xc++-header', '-fpch-instantiate-templates', '-fpch-codegen'],
    kwargs: settings,
  )
  header = custom_target(
    input: as_object.extract_all_objects(recursive: false),
    output: name + '.pch',
    command: ['cp', '@INPUT@', '@OUTPUT@'],
  )
  arguments += ['-include-pch', header.full_path()]
  code = static_library(
    name + '_code',
    ['common.cc', header],
    cpp_args: [arguments, '-Xclang', '-building-pch-with-obj'],
    kwargs: settings,
  )
  # The header fits only the units that have its flags.
  arguments += '-fPIC'
  precompiled += {
    name: declare_dependency(
      sources: header,
      compile_args: arguments,
      link_with: code,
      link_args: link_arguments,
    ),
  }
endforeach
