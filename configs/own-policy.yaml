# A policy of your own from a shared object, here examples/newest_policy.c. node.policy is auto,
# which picks it.
version: 1

policy:
  library: build/examples/newest_policy.so  # from each rank's working folder, or an absolute path
