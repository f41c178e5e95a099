#!/bin/sh
# covey-bench overhead, metg, tracing and idle run and verify every contender, or say that it is missing.
. "$(dirname "$0")/common.sh"
export COVEY_CUDA_DEVICES=none

for pattern in independent chain stencil; do
    verified 0 covey-bench overhead --pattern $pattern --tasks 640 --repeat 2 --cold
    expect tasks 1280
    expect_figures covey openmp starpu
done

verified 2 covey-bench overhead --pattern stencil --tasks 100 --repeat 1 --baselines nobody
expect tasks 256

for ranks in 1 2; do
    verified $ranks covey-bench metg --steps 3 --longest 8 --repeat 1 --cold
    expect_figures covey mpi starpu
done

# Threads with a neighbour on their own rank and one on the other.
verified 2 covey-bench metg --steps 3 --longest 8 --repeat 1 --cold --baselines mpi --set cpu.workers=2 \
    --set cpu.bind=false
expect cpu_workers 4

verified 0 covey-bench tracing --tasks 64 --microseconds 10 --repeat 1 --cold --trace trace.json
expect_figures covey untraced
[ "$(grep -c '"cat":"task"' trace.json)" = 64 ] || fail "the trace lacks tasks"

verified 0 covey-bench idle --milliseconds 10 --repeat 1 --cold
expect_figures covey openmp starpu

refused 2 "--device gpu is for --pattern chain" 0 covey-bench overhead --device gpu
refused 2 "needs a GPU" 0 covey-bench overhead --pattern chain --device gpu
