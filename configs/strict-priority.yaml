# Equal cores and a graph whose critical path the program marks with priorities. All workers share
# one queue, so the most urgent ready task always starts next.
version: 1

cuda:
  devices: none       # priority ignores speed: beside a GPU, use dmdap

node:
  policy: priority
