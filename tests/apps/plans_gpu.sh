#!/bin/sh
# Profiles of a GPU, and plans that use it. Skipped without a GPU.
. "$(dirname "$0")/common.sh"

attempt 0 covey-bfs --kronecker 4 --set cuda.devices=1
[ $status != 2 ] || exit 77

for program in covey-bfs covey-sssp; do
    set -- 0 $program --kronecker 14 --set cuda.devices=1
    verified "$@" --profile profile.yaml
    for method in cpu thread warp block; do
        grep -q "^ *${method}_us: .*[1-9]" profile.yaml || fail "the profile lacks $method"
    done
    grep -q "^ *link: " profile.yaml || fail "the profile lacks the GPU's link"

    # So small a graph may be faster on the CPU, so the planner is not offered that.
    succeeds 0 covey-plan profile.yaml --devices gpu=1 --out plan.yaml
    verified "$@" --plan plan.yaml
    expect_that tasks_gpu "x > 0"
done
refused 2 "count of GPUs" 0 covey-sssp --kronecker 14 --plan plan.yaml --set cuda.devices=none
