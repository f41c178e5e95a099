#!/bin/sh
# covey-cholesky factors generated matrices and files, and refuses those that have no factor.
. "$(dirname "$0")/common.sh"
export COVEY_CUDA_DEVICES=none

verified 0 covey-cholesky --n 1
verified 1 covey-cholesky --n 431 --repeat 2
expect_that residual "x > 0 && x < 1e-15"

# Ragged tiles, 7 across: 7 potrf, 21 trsm, 21 syrk and 35 gemm.
verified 2 covey-cholesky --n 431 --tile 70 --cold --set cluster.balancer=none
expect tasks 84
expect_that bytes_mpi "x > 0"
verified 3 covey-cholesky --n 431 --tile 70 --layout rank0 --cold --set cluster.balancer=none
expect tasks_by_rank "[84, 0, 0]"
verified 4 covey-cholesky --n 300 --tile 9 --set node.window=16

succeeds 0 covey-cholesky --n 8 --no-verify --json
expect residual null

# Its factor is exact in any order of arithmetic.
factor="2 6 -8 0 1 5 0 0 3"
market a.mtx "array real symmetric" "3 3" 4 12 -16 37 -43 98
market general.mtx "array integer general" "3 3" 4 12 -16 12 37 -43 -16 -43 98
verified 0 covey-cholesky --a a.mtx --out l.npy
expect_values l.npy 8 "$factor"
verified 2 covey-cholesky --a general.mtx --out l2.npy --tile 2 --repeat 2
expect_values l2.npy 8 "$factor"
verified 3 covey-cholesky --a a.mtx --out l3.npy --tile 1
expect_values l3.npy 8 "$factor"

# Triangles may differ by rounding, and the lower one counts.
market rounded.mtx "array real general" "2 2" 4 2 2.000000000000001 10
verified 0 covey-cholesky --a rounded.mtx --out rounded.npy
expect_values rounded.npy 8 "2 1 0 3"

market indefinite.mtx "array real symmetric" "4 4" 4 2 0 0 2 0 0 -1 0 -5
market singular.mtx "array real symmetric" "2 2" 1 1 1
market overflow.mtx "array real symmetric" "3 3" 1e-300 0 1e300 1 0 1
market sum.mtx "coordinate real general" "1 1 2" "1 1 1e308" "1 1 1e308"
market wide.mtx "array real general" "1 2" 1 2
market nan.mtx "array real symmetric" "2 2" 1 nan 1

refused 2 "indefinite.mtx is not positive definite: its leading minor of order 3" \
    0 covey-cholesky --a indefinite.mtx --out l.npy --no-verify
refused 2 "order 2" 2 covey-cholesky --a singular.mtx --tile 1 --out new.npy --json
refused 2 "order 3" 0 covey-cholesky --a overflow.mtx
refused 2 "l.npy is not symmetric: (2, 1) is 6 but (1, 2) is 0" 2 covey-cholesky --a l.npy --tile 1
refused 2 "overflow when added" 0 covey-cholesky --a sum.mtx
refused 2 "wide.mtx is not square: it is 1 x 2" 2 covey-cholesky --a wide.mtx
refused 2 "nan.mtx:4" 3 covey-cholesky --a nan.mtx
refused 2 "leave out --n" 0 covey-cholesky --a a.mtx --n 3
refused 2 "--trace would overwrite" 0 covey-cholesky --a a.mtx --trace a.mtx
refused 2 "GiB" 0 covey-cholesky --n 2000000000

# The launcher shows only one status, so each rank gives its own. The bad pivot is on rank 2.
# shellcheck disable=SC2016 # The inner shell expands it.
"$mpiexec" -n 3 sh -c '"$@"; echo $?' sh "$bin/covey-cholesky" --a indefinite.mtx --tile 1 \
    >"$out" 2>"$err" </dev/null
[ "$(xargs <"$out")" = "2 2 2" ] || fail "not every rank exited with 2"
[ "$(grep -c "order 3" "$err")" = 1 ] || fail "not exactly one error"

verified 2 covey-bench cholesky --n 203 --tile 64 --repeat 2
expect_figures covey dpotrf
succeeds 0 covey-bench cholesky --n 8 --repeat 1 --baselines cusolver
grep -q "^cusolver  *missing: " "$out" || fail "cusolver is not missing"
