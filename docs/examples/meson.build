executable('embedded', 'embedded.cc', dependencies: growler_dep)
