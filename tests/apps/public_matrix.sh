#!/bin/sh
# The square of HB/bcsstk13, from the folder given, has the norm that NumPy finds, and the matrix
# has a factor although its condition number is about 1e10.
. "$(dirname "$0")/common.sh"
matrix=${3:-}/bcsstk13.mtx
[ -n "${3:-}" ] || exit 77

verified 2 covey-gemm --a "$matrix" --b "$matrix" --out c.npy
expect_near frobenius 1.6540833657023907e25 1e-13
[ "$(wc -c <c.npy)" = $((128 + 2003 * 2003 * 8)) ] || fail "c.npy has the wrong size"

verified 2 covey-cholesky --a "$matrix" --cold
