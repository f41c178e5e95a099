#!/bin/sh
# A threaded BLAS gets one warning for the job, and a serial one none.
. "$(dirname "$0")/common.sh"

expect_warnings() {
    [ "$(grep -c OPENBLAS_NUM_THREADS=1 "$err")" = "$1" ] || fail "not $1 warnings"
}

attempt 2 blas-user 2
[ $status != 77 ] || exit 77
[ $status = 0 ] || fail "exit status $status"
expect_warnings 1
succeeds 2 blas-user 1
expect_warnings 0
export COVEY_CPU_WORKERS=1
succeeds 2 blas-user 2
expect_warnings 0
