# Tasks that are short beside their copies, as on a slow link or with several GPUs. Tasks follow
# their data, and each queue runs first what its memory already has.
version: 1

node:
  policy: dmdas

policy:
  transfer_weight: 3  # a copy counts three times in a task's expected end
  search: 32          # how far a queue looks for a task with resident data
