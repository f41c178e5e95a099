#!/bin/sh
# Searches on a GPU, with room for the whole graph and for a part of it. Skipped without a GPU.
. "$(dirname "$0")/common.sh"

attempt 0 covey-bfs --kronecker 4 --set cuda.devices=1
[ $status != 2 ] || exit 77

for app in bfs sssp; do
    verified 0 covey-$app --kronecker 18 --cold
    expect_that tasks_gpu "x > 0"
    verified 0 covey-$app --kronecker 18 --cold --set cuda.memory=40MiB
    expect_that tasks_gpu "x > 0"
done
