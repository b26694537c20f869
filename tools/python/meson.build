import('python').find_installation(pure: true).install_sources(
  'growler/__init__.py',
  'growler/_binary.py',
  'growler/_botocore.py',
  'growler/_endpoint.py',
  'growler/_environment.py',
  'growler/_functions.py',
  'growler/_race.py',
  'growler/_tables.py',
  'growler/_worker.py',
  'growler/py.typed',
  'growler/pytest_plugin.py',
  subdir: 'growler',
)
