#!/bin/sh
# The apps' CUDA kernels and the GPU baselines. Skipped without a GPU.
. "$(dirname "$0")/common.sh"

attempt 0 covey-axpy --n 1 --set cuda.devices=1
[ $status != 2 ] || exit 77

for ranks in 1 2; do
    for precision in single double; do
        verified "$ranks" covey-gemm --m 4501 --n 4203 --k 3157 --precision "$precision" --out c.npy
        expect_that tasks_gpu "x > 0"
        expect_that bytes_to_device "x > 0"
    done
done

# Large enough that the CPUs add the first tiles to C, where there are eight for each GPU.
for precision in single double; do
    verified 1 covey-gemm --n 14500 --precision "$precision" --cold --set cuda.devices=1 \
        --set cpu.workers=8 --set cpu.bind=false
    expect_that tasks_cpu "x >= 36"
done

# In a third of the room tiles must come in again, and with no room for a task the CPUs do it all.
verified 1 covey-gemm --n 4096 --set cuda.devices=1 --set cuda.memory=128MiB --set cpu.workers=1
expect_that bytes_to_device "x > 3 * 4096 * 4096 * 8"
verified 1 covey-gemm --n 1024 --tile 512 --set cuda.memory=5MiB
expect tasks_gpu 0

# With files, each tile's first task writes C without reading it.
verified 1 covey-gemm --n 3000 --k 1 --out c.npy
verified 2 covey-gemm --a c.npy --b c.npy
expect_that tasks_gpu "x > 0"

# A CPU finishes an axpy before a GPU has the data, so it takes a policy that ignores copies.
verified 1 covey-axpy --n 1000003 --vectors 64 --set cpu.workers=1 --set node.policy=steal
expect_that tasks_gpu "x > 0"

verified 1 covey-bench gemm --n 4500 --repeat 1
sed -i 's/.*"rounds": {[^}]*}//' "$out"
for name in covey covey_cold cublasxt cublas_resident; do
    expect_that $name "x > 0"
done

verified 0 covey-bench overhead --pattern chain --device gpu --tasks 1000 --repeat 1
expect tasks_gpu 1000
expect_figures covey launch
