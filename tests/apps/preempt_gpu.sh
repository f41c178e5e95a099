#!/bin/sh
# covey-preempt and covey-axpy's partitions on a GPU. Skipped without one.
configs=$(realpath "$(dirname "$0")/../../configs")
. "$(dirname "$0")/common.sh"

attempt 0 covey-axpy --n 1 --set cuda.devices=1
[ $status != 2 ] || exit 77

verified 0 covey-axpy --sms 6,7 --set cuda.clusters=false
expect tasks_gpu 100
expect sms "[6, 8]"
grep -q 'has 8 SMs on GPU 0' "$err" || fail "no word of the rounding"
field tasks_by_partition | grep -qE '^\[[1-9][0-9]*, [1-9][0-9]*\]$' || fail "a partition was idle"
refused 2 "a partition can have only" 0 covey-axpy --sms 8,100000

verified 0 covey-gemm --n 4096 --config "$configs/partitions.yaml"
expect_that tasks_gpu "x > 0"

verified 0 covey-preempt --jobs 5 --scheduler shares
expect tasks_cpu 0
verified 0 covey-preempt --jobs 5 --level 3
expect_that interruptions "x > 0"
