# A policy composed from stages, for task times that are hard to predict or that drift. Tasks wait
# by priority in the window, and are mapped only shortly before they run, by up-to-date models.
version: 1

policy:
  window: priority
  mapper: finish      # where the task would end first
  queue: resident     # by priority, and then by what the memory already has
  cpu_tasks: 2        # for each CPU worker
  gpu_tasks: 32
  queue_time: 20ms    # a queue is also full when it holds this much work for each worker
  implementation: fastest
