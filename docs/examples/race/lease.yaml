setup: python lease.py setup
actors:
  - python lease.py unfenced
  - python lease.py unfenced
check: python lease.py check
