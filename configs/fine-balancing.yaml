# For programs whose steps last only a few milliseconds: ranks trade smaller differences in load.
version: 1

cluster:
  horizon: 1ms
  batch: 2ms
