#!/bin/sh
# GEMM, CUDA tasks that migrate, frontiers and the random graph over real NCCL. Skipped without a GPU
# or NCCL.
# NCCL refuses two ranks on one GPU, so each is told that it is on a host of its own.
. "$(dirname "$0")/common.sh"

attempt 1 covey-axpy --n 1 --set cluster.transport=nccl
[ $status != 2 ] || exit 77

export NCCL_SOCKET_IFNAME=lo NCCL_IB_DISABLE=1 COVEY_CUDA_DEVICES=1 CUDA_VISIBLE_DEVICES=0
refused 2 "shares its GPU with rank 0" 2 covey-gemm --n 8 --set cluster.transport=nccl

launcher=$mpiexec
launch() {
    ranks=$2
    shift 2
    # shellcheck disable=SC2016 # For the inner shell to expand.
    "$launcher" -n "$ranks" sh -c 'NCCL_HOSTID=covey-$$ exec "$@"' sh "$@"
}
mpiexec=launch

for ranks in 2 4; do
    verified "$ranks" covey-gemm --n 2048 --tile 512 --cold --set cluster.transport=nccl
    expect_that bytes_nccl "x > 0"
    succeeds "$ranks" ../tests/bin/test-random-graph nccl dmdap multiple $((6 * ranks)) 2
    cat "$out"
done

succeeds 3 ../tests/bin/test-faults-transport cuda.devices=1
succeeds 2 ../tests/bin/test_searches nccl 0 3
# Without a balancer, only frontiers cross.
verified 2 covey-bfs --kronecker 18 --cold --set cluster.balancer=none --set cluster.transport=nccl
expect_that bytes_nccl "x > 0"

verified 4 covey-bench imbalance --device gpu --tasks 40 --repeat 1 --cold --baselines nobody \
    --set cluster.transport=nccl
expect_that tasks_migrated "x > 0"
expect_that bytes_nccl "x > 0"
