#!/bin/sh
# Help, versions, and mistakes in flags and settings.
. "$(dirname "$0")/common.sh"

for program in covey-gemm covey-cholesky covey-axpy covey-bench; do
    succeeds 2 "$program" --help
    [ "$(grep -c -- --no-verify "$out")" = 1 ] || fail "not exactly one help text"
    succeeds 0 "$program" --version
    grep -q "^$program [0-9]" "$out" || fail "no version"
done

# script(1) gives the program a terminal. Progress goes there, but not beside JSON or into a file.
shows_progress() {
    script -qec "'$bin/covey-gemm' --n 8 $1" /dev/null >"$out" 2>"$err" </dev/null || fail "$1"
    grep -q "run 1 of 1" "$out"
}
shows_progress "" || fail "no progress on a terminal"
! shows_progress --json || fail "progress beside JSON"
! shows_progress ">table" || fail "progress without a terminal"

refused 2 "'--size'" 3 covey-gemm --size 8
refused 2 "'8'" 0 covey-gemm 8
refused 2 "--n needs a value" 0 covey-gemm --n
refused 2 "--out needs a value" 0 covey-gemm --n 8 --out --json
refused 2 "unknown flag '--prec'" 0 covey-gemm --n 8 --prec single
refused 2 "\"stel\" (from program, on rank 0)" 2 covey-gemm --n 8 --set node.policy=stel
refused 2 "--json takes no value" 0 covey-gemm --json=yes
refused 2 "'0'" 0 covey-gemm --repeat 0
refused 2 "'-4'" 0 covey-axpy --vectors -4
refused 2 "'4k'" 0 covey-gemm --n 4k
refused 2 "single|double" 0 covey-gemm --precision half
refused 2 "--a and --b" 0 covey-gemm --a a.mtx
refused 2 "leave out" 0 covey-gemm --a a.mtx --b a.mtx --n 8
refused 2 "GiB" 2 covey-gemm --n 2000000000
refused 2 "GiB" 0 covey-axpy --n 2000000000 --vectors 1000000
refused 2 "tiles of 1 x 1" 0 covey-gemm --n 3000 --tile 1
refused 2 "cpu.wokers" 2 covey-gemm --n 8 --set cpu.wokers=1
refused 2 "absent.yaml" 2 covey-axpy --config absent.yaml
refused 2 "name a case" 0 covey-bench
refused 2 "'gem'" 2 covey-bench gem
refused 2 "'mkl'" 2 covey-bench gemm --baselines openblas,mkl
