setup: python appends.py setup
actors:
  - python appends.py append
  - python appends.py append
check: python appends.py check
