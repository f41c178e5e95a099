#!/bin/sh
# covey-bench imbalance and latency run and verify, and GEMM's tasks leave the rank that has its tiles.
. "$(dirname "$0")/common.sh"
export COVEY_CUDA_DEVICES=none

# expect_figures NAME...: the medians come after the maps, which use the same names.
expect_figures() {
    sed -i 's/.*"rounds": {[^}]*}//' "$out"
    for name; do
        expect_that "$name" "x > 0"
    done
}

verified 2 covey-bench imbalance --tasks 40 --repeat 1 --cold
expect_figures covey none ideal tasks_migrated
verified 3 covey-bench imbalance --shape drift --tasks 8 --iterations 3 --repeat 1 --baselines none \
    --set cluster.balancer=diffuse
expect_figures covey none
expect tasks $(($(field cpu_workers) * 8 * 3))
for shape in random even; do
    verified 1 covey-bench imbalance --shape $shape --tasks 5 --repeat 1 --cold --baselines nobody
    expect tasks_migrated 0
done
verified 3 covey-bench latency --hops 501 --repeat 1
expect_figures covey mpi

verified 2 covey-gemm --n 1536 --tile 256 --layout rank0 --repeat 2
expect_that tasks_migrated "x > 0"
verified 2 covey-gemm --n 200 --tile 100 --home rank0 --set cluster.balancer=none
expect tasks_by_rank "[8, 0]"

refused 2 "two ranks" 0 covey-bench latency
refused 2 "needs a GPU" 2 covey-bench imbalance --device gpu
refused 2 "--shape drift" 0 covey-bench imbalance --iterations 3
refused 2 "GiB" 0 covey-bench imbalance --tasks 2000000000
refused 2 "rank 0 cannot use it: it has no GPU" 2 covey-gemm --n 8 --set cluster.transport=nccl
