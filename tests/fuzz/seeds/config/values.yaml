version: 1
cpu: {workers: auto, bind: No}
cuda: {devices: none, memory: 60%}
node: {policy: Steal, patience: 2.5ms}
policy: {kernels: ["*gemm*", trsm], caution: 0.5, queue: age}
cluster: {chunk: 1.5MiB}
trace: {file: ~}
