# You know which kernels suit the GPU. Those go there, and the rest to the CPUs.
version: 1

node:
  policy: affinity

policy:
  kernels: ["*gemm*", "*syrk*", "*trsm*"]  # shell patterns; quote one that begins with *
  gpu_tasks: 64       # how many may wait for each GPU
  spill: false        # the others wait too; true gives them to the CPUs, which suits small tiles
