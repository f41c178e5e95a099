# Many short tasks on equal cores. No GPU is opened, and work stealing keeps data in cache.
version: 1

cuda:
  devices: none

node:
  policy: steal
