#!/bin/sh
# Profiles and plans with GPUs, on test devices. Its argument is covey-bfs built for those.
. "$(dirname "$0")/common.sh"
ln -s "$bin/covey-plan" "$scratch/covey-plan"
ln -s "$3" "$scratch/covey-bfs"
bin=$scratch

# Only rank 1 has GPUs, yet every segment must be timed on one.
printf '%s\n' 'cpu: {workers: 1, bind: false}' 'cuda: {devices: 2}' \
    'ranks: {0: {cuda: {devices: none}}}' >job.yaml
set -- 2 covey-bfs --kronecker 10 --source 96 --segments 4 --config job.yaml
verified "$@" --profile profile.yaml
[ "$(grep -c '^- device: ' profile.yaml)" = 2 ] || fail "not two kinds of device"
for key in network link cpu_us thread_us warp_us block_us; do
    grep -q "^ *$key: .*[1-9]" profile.yaml || fail "the profile lacks $key"
done

# A search finds the same on any device.
findings() {
    awk -v kind="$1" '/^- device/ { n++ } n == kind && /step:|size:|rounds:|found_bytes:/' profile.yaml
}
findings 1 | grep -q "step: pull" || fail "no pulls"
[ "$(findings 1)" = "$(findings 2)" ] || fail "the kinds of device have different findings"

succeeds 0 covey-plan profile.yaml --out plan.yaml
verified "$@" --plan plan.yaml

sed -i '/push:/d' plan.yaml
cat >>plan.yaml <<END
- {rank: 1, gpu: 1, push: block, pull: warp}
- {rank: 1, gpu: 0, push: warp, pull: thread}
- {rank: 0, push: cpu, pull: cpu}
- {rank: 1, gpu: 0, push: thread, pull: thread}
END
verified "$@" --plan plan.yaml --trace trace.json
expect_near tasks_gpu "3 * $(field rounds)" 0
for kernel in push.block push.warp push.thread push.cpu pull.warp pull.thread pull.cpu; do
    grep -qF "bfs.$kernel" trace.json || fail "$kernel did not run"
done
! grep -qF bfs.pull.block trace.json || fail "pull.block ran"

refused 2 "count of GPUs on rank 1 is 2, but this run's is 0" "$@" --plan plan.yaml \
    --set cuda.devices=none
sed -i 's/bytes: [0-9]*/bytes: 900000/' plan.yaml
refused 2 "puts 900000 bytes on GPU 0 of rank 1" "$@" --plan plan.yaml --set cuda.memory=512KiB
refused 2 "raise --segments" "$@" --profile profile.yaml --set cuda.memory=64KiB
