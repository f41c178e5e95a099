#!/bin/sh
# covey-gemm and covey-axpy on generated data: shapes, precisions, layouts and the report.
. "$(dirname "$0")/common.sh"
export COVEY_CUDA_DEVICES=none

# ragged RANKS FLAGS...: a product whose sides no usual tile divides.
ragged() {
    count=$1
    shift
    verified "$count" covey-gemm --m 301 --n 203 --k 157 "$@"
}

ragged 0
norm=$(field frobenius)
# Elements of A·B + C have a variance of k / 9 + 1 / 3.
expect_near frobenius "sqrt(301 * 203 * (157 / 9 + 1 / 3))" 0.02
expect_that seconds "x > 0"
expect_near gflops "2e-9 * 301 * 203 * 157 / $(field seconds)" 1e-9

for ranks in 2 3 4; do
    ragged "$ranks"
    expect ranks "$ranks"
    expect_near frobenius "$norm" 1e-13
    expect_that bytes_mpi "x > 0"
    [ "$(field peak_rss_mib | wc -w)" = "$ranks" ] || fail "not one peak for each rank"
done

ragged 4 --tile 50 --precision single
expect_near frobenius "$norm" 1e-5
ragged 3 --layout rank0 --precision single --cold
expect_near frobenius "$norm" 1e-5

# The counters cover the timed runs only: 3 runs of 7 x 5 x 4 tasks.
ragged 2 --tile 50 --repeat 3 --layout rank0
expect_near frobenius "$norm" 1e-13
expect tasks 420
expect tasks_cpu 420
expect tasks_gpu 0
[ $(($(field tasks_by_rank | tr -d '[]' | tr , +))) = 420 ] || fail "tasks_by_rank does not add up"

# Fewer tiles than ranks, and thin shapes.
verified 4 covey-gemm --n 1
verified 3 covey-gemm --m 5000 --n 1 --k 3 --tile 9999
verified 3 covey-gemm --m 2 --n 3 --k 9001

# Of the 244 MiB of C, each of four ranks holds a quarter.
verified 1 covey-gemm --m 8000 --n 4000 --k 1 --cold
alone=$(field peak_rss_mib | tr -d '[]')
verified 4 covey-gemm --m 8000 --n 4000 --k 1 --cold
for peak in $(field peak_rss_mib | tr -d '[],'); do
    [ "$peak" -lt $((alone - 150)) ] || fail "a rank took $peak MiB, and one alone $alone"
done

verified 0 covey-axpy --n 1001 --vectors 3
expect tasks 3
expect_near gbytes_per_s "24e-9 * 1001 * 3 / $(field seconds)" 1e-9
verified 3 covey-axpy --n 70001 --vectors 2 --repeat 2
expect tasks 4

succeeds 2 covey-gemm --n 64 --no-verify --json
expect verified null
succeeds 2 covey-gemm --n 64
[ "$(grep -c '^verified  *yes$' "$out")" = 1 ] || fail "no table"
