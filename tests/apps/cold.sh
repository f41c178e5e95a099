#!/bin/sh
# What is called cold reads no saved model. A damaged one shows whether it was read, by its warning.
# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"
export COVEY_MODELS_DIR=models COVEY_MODELS_LOAD=true COVEY_MODELS_SAVE=false COVEY_CUDA_DEVICES=none

expect_warnings() {
    [ "$(grep -c damaged "$err")" = "$1" ] || fail "not $1 warnings"
}

verified 0 covey-gemm --n 64 --set models.save=true
expect_warnings 0
for file in models/*/gemm_double.yaml; do
    echo "{" >"$file"
done
verified 0 covey-gemm --n 64
expect_warnings 1
verified 0 covey-gemm --n 64 --cold
expect_warnings 0

verified 0 covey-bench gemm --n 64 --repeat 1 --baselines openblas
without_cold=$(grep -c damaged "$err")
verified 0 covey-bench gemm --n 64 --repeat 1 --baselines covey_cold
expect_warnings "$without_cold"
