#!/bin/sh
# An example checks its own result. This checks that it also did what it is there to show.
# Usage: examples.sh EXAMPLE_FOLDER MPIEXEC TEST RANKS
. "$(dirname "$0")/../apps/common.sh"
count=$4

# expect_lines NUMBER PATTERN
expect_lines() {
    [ "$(grep -cE "$2" "$out")" = "$1" ] || fail "not $1 lines with: $2"
}

expect_migration() {
    [ "$count" = 1 ] || grep -qE ' [1-9][0-9]* (tasks|of them) for others' "$out" ||
        fail "no task migrated"
}

total_heat() {
    grep -o '^total heat [0-9.]*' "$out"
}

case $3 in
smallest)
    succeeds "$count" smallest
    [ "$(sort "$out")" = "$(seq 7)" ] || fail "it did not count from 1 to 7"
    [ "$count" != 1 ] || COVEY_CPU_WORKERS=many refused 1 COVEY_CPU_WORKERS 0 smallest
    ;;
running_sum)
    succeeds "$count" running_sum
    expect_lines 1 '^36$'
    ;;
flame)
    succeeds "$count" flame_before
    before=$(total_heat)
    succeeds "$count" flame_after
    [ "$(total_heat)" = "$before" ] || fail "flame_before had $before"
    expect_lines $((count < 3 ? count : count - 1)) '^solver '
    expect_migration
    ;;
one_submitter)
    succeeds "$count" one_submitter
    expect_lines 1 '^0 pixels are wrong'
    expect_migration
    ;;
particles)
    succeeds "$count" particles
    expect_lines "$count" ' [1-9][0-9]* blocks split and [1-9][0-9]* vanished'
    ;;
cpu_and_cuda)
    COVEY_CUDA_DEVICES=none succeeds "$count" cpu_and_cuda
    expect_lines "$count" ' [1-9][0-9]* tasks on CPUs and 0 on its 0 GPUs'
    ;;
on_gpu)
    export COVEY_CUDA_DEVICES=1
    attempt "$count" cpu_and_cuda
    ! grep -q 'sees no GPU' "$err" || exit 77
    [ "$status" = 0 ] || fail "exit status $status"
    expect_lines "$count" ' [1-9][0-9]* tasks on CPUs and [1-9][0-9]* on its 1 GPUs'
    ;;
block_cyclic)
    OPENBLAS_NUM_THREADS=1 succeeds "$count" block_cyclic
    expect_lines "$count" ' has 0 wrong values'
    ;;
*)
    fail "there is no test $3"
    ;;
esac
