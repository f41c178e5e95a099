#!/bin/sh
# covey-report on real runs: it counts what they count, and finds what they are known to suffer from.
. "$(dirname "$0")/../apps/common.sh"
export COVEY_CUDA_DEVICES=none COVEY_CPU_BIND=false COVEY_CPU_WORKERS=1

# report_on RANKS PROGRAM FLAGS...
report_on() {
    verified "$@" --repeat 1 --cold --trace run.json
    tasks=$(field tasks)
    migrated=$(field tasks_migrated)
    succeeds 0 covey-report run.json --json
    [ -z "$migrated" ] || expect tasks_migrated "$migrated"
    expect tasks "$tasks"
}

finds() {
    grep -qF "$1" "$out" || fail "no $1"
}

report_on 2 covey-bench imbalance --tasks 15 --baselines nobody --set cluster.balancer=none
finds '"cause": "imbalance"'
succeeds 0 covey-report run.json
finds "  Try cluster.balancer=steal"
report_on 2 covey-bench imbalance --tasks 15 --baselines nobody
! grep -q "balancer was off" "$out" || fail "the balancer was on"
report_on 2 covey-gemm --n 256 --tile 64
expect_that bytes_sent "x >= 64 * 64 * 8"

COVEY_CPU_WORKERS=2
report_on 0 covey-bench overhead --pattern chain --tasks 20000 --baselines nobody
finds "chain has 100% of the tasks"
report_on 0 covey-bench overhead --tasks 20000 --baselines nobody
finds '"cause": "tiny-tasks"'
