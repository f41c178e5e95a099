# Every setting at its default. Copy this file, keep the lines that you change, and pass it with
# --config or COVEY_CONFIG. docs/settings.md gives the ranges.
version: 1

cpu:
  workers: auto       # one for each core of the rank's share, or a count
  bind: true          # pin each worker to its core

cuda:
  devices: auto       # share out the host's GPUs; or none, or a count
  memory: 80%         # each GPU's pool: a percentage, or a size such as 24GiB
  streams: 4          # compute streams per GPU
  pipeline: 8         # tasks in flight per GPU
  prefetch: 8         # further ready tasks whose inputs are copied ahead
  clusters: true      # false gives SM partitions in finer steps, where some kernels fail

node:
  policy: auto        # or eager, priority, steal, dmda, dmdap, dmdas, affinity
  window: 8192        # pending tasks and transfers before the submitter has to work
  window_memory: 256MiB # kept by destroyed handles, before one who creates more has to work
  reproducible: false # true makes every run round alike, at some cost in speed
  context: ""         # of the tasks that name none; configs/partitions.yaml has an example
  patience: 1s        # with nothing running, before Covey checks whether a wait can ever end
  dump_signal: usr2   # or usr1, or none: prints what the pending tasks wait for

policy:               # docs/policies.md; auto is what node.policy has
  window: auto        # or age, or priority
  mapper: auto        # or none, finish, affinity
  queue: auto         # or age, priority, resident
  implementation: auto # or fastest, or first
  cpu_tasks: auto     # the bound on the CPUs' queue, for each worker; or none
  gpu_tasks: auto     # the bound on each GPU's queue; or none
  queue_time: 0s      # the bound on each queue in predicted time; 0s is none
  search: 16          # tasks that a resident queue compares
  transfer_weight: 1  # how many times copies count in a task's expected end
  caution: 1          # the margin by which a slow worker must beat a fast one
  kernels: ["*gemm*"] # what affinity sends to GPUs
  spill: true         # and to the CPUs while the GPUs' queues are full
  library: ""         # a shared object with a policy of your own

queues:
  scheduler: application  # or priority, shares, deadline
  in_flight: auto     # tasks of one queue that the workers have at a time
  streams: 2          # for each queue on each GPU
  slice: 5ms          # of time, under shares
  hold: 2s            # launched work is held on a GPU for this long at most
  stuck: 50ms         # or until a GPU's worker has been in one call for this long

models:
  dir: ""             # empty is covey/models in $XDG_CACHE_HOME or ~/.cache
  load: true          # start from the saved models
  save: true          # save what the run has learned

cluster:
  eager: 3KiB         # values up to this size are sent without being asked for
  credit: 1MiB        # eager bytes that one peer may have unclaimed
  lookahead: 1GiB     # remote values fetched for tasks that have not yet run
  chunk: 4MiB         # the largest single MPI message of a value
  transport: auto     # between the GPUs of two ranks: or nccl, or host
  balancer: steal     # or diffuse, or none
  horizon: 10ms       # a rank asks for work when it has this much left
  batch: 20ms         # how much work a rank is given at a time
  cache: 25%          # values kept for other ranks' tasks: a share of the host's memory, or a size

trace:
  file: ""            # the timeline, for Perfetto and covey-report; empty is none
  graph: ""           # the task graph, for Graphviz

# Exceptions for some hosts or ranks:
#
# hosts:
#   login*: {cpu: {workers: 2}, cuda: {devices: none}}
# ranks:
#   2-5: {cuda: {streams: 8}}
