#!/bin/sh
# GEMM and the imbalance cases between two network namespaces. Skipped without the right to make them.
two_hosts=$(realpath "$(dirname "$0")/../../scripts/two-hosts")
. "$(dirname "$0")/common.sh"
export COVEY_CUDA_DEVICES=none

"$mpiexec" --version | grep -qE 'Open ?(MPI|RTE)' || exit 77
status=0
"$two_hosts" 1gbit 1 true || status=$?
[ $status != 77 ] || exit 77

# The shared functions call the launcher as: LAUNCHER -n RANKS PROGRAM...
launch() {
    ranks=$2
    shift 2
    "$two_hosts" "$rate" $((ranks / 2)) "$@"
}
mpiexec=launch

rate=2gbit
verified 4 covey-gemm --n 700 --tile 128
expect_that bytes_mpi "x > 0"
verified 2 covey-gemm --n 1024 --tile 256 --layout rank0
verified 2 covey-bench imbalance --tasks 40 --repeat 1 --cold --baselines nobody
expect_that tasks_migrated "x > 0"
for shape in random even "drift --iterations 3"; do
    # shellcheck disable=SC2086 # A shape and its flag.
    verified 2 covey-bench imbalance --shape $shape --tasks 10 --repeat 1 --cold --baselines nobody
done

# A block takes a hundred times as long to cross as its task takes to run.
rate=4mbit
verified 2 covey-bench imbalance --tasks 40 --repeat 1 --cold --baselines nobody
expect tasks_migrated 0
