#!/bin/sh
# covey-bench gemm runs and verifies every CPU contender, or says that it is missing.
. "$(dirname "$0")/common.sh"
export COVEY_CUDA_DEVICES=none HOME="$PWD"

for ranks in 1 2; do
    verified $ranks covey-bench gemm --n 203 --repeat 2
    expect_figures covey covey_cold openblas scalapack starpu
done
[ ! -e .starpu ] || fail "StarPU wrote to the home folder"

succeeds 3 covey-bench gemm --n 100 --tile 50 --repeat 1 --cold --baselines openblas,cublasxt
[ "$(grep -cE '^(covey|openblas) +[0-9]' "$out")" = 2 ] || fail "no table"
grep -q '^cublasxt  *missing' "$out" || fail "cublasxt is not said to be missing"
! grep -qE 'covey_cold|starpu' "$out" || fail "a contender ran unasked"
grep -q '^tasks  *8$' "$out" || fail "--tile had no effect"
