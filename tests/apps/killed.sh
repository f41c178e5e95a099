#!/bin/sh
# A rank that is killed ends the job, and damages neither the result, nor the models, nor the trace.
. "$(dirname "$0")/common.sh"
export COVEY_MODELS_DIR=models COVEY_MODELS_LOAD=true COVEY_MODELS_SAVE=true COVEY_CUDA_DEVICES=none
export COVEY_CPU_WORKERS=1
job="2 mortal-gemm --tile 16 --repeat 3 --out c.npy --trace trace.json"

# killed MOMENT FILES...: the job fails, and leaves these files as they were and no other in sight.
killed() {
    export KILL_AT="$1"
    shift
    before=$(cksum "$@" && ls -R)
    # shellcheck disable=SC2086 # A list of words.
    attempt $job --n 128
    [ "$status" != 0 ] || fail "the job succeeded"
    grep -q "^killed at $KILL_AT" "$err" || fail "no rank was killed"
    [ "$(cksum "$@" && ls -R)" = "$before" ] || fail "files changed"
    unset KILL_AT
}

expect_drafts() {
    [ "$(find . -name '.covey-draft-*' | wc -l)" = "$1" ] || fail "not $1 drafts: $(find .)"
}

# shellcheck disable=SC2086
verified $job --n 64
killed submitting c.npy trace.json models/*/*.yaml
expect_drafts 0
killed sending c.npy trace.json models/*/*.yaml
expect_drafts 1

# The result is written before these, and is whole. Each run removes the drafts of the last.
killed gemm_double.yaml models/*/*.yaml
expect_drafts 1
cp c.npy "$scratch/survivor.npy"
killed trace.json trace.json

# shellcheck disable=SC2086
verified $job --n 128
expect_drafts 0
cmp c.npy "$scratch/survivor.npy"
[ ! -s "$err" ] || fail "a warning"
