#!/bin/sh
# covey-info on a made-up host, with and without test devices, and its --check.
. "$(dirname "$0")/common.sh"
unset HWLOC_COMPONENTS
export HWLOC_SYNTHETIC="package:1 core:8 pu:2"

mkdir -p models/cpu-other
echo 'covey_models_version: 1
timings:
- {implementation: "1", shape: 1, bytes: 8, nanoseconds: 2000000, samples: 1}
- {implementation: "1", shape: 2, bytes: 8, nanoseconds: 5000000, samples: 1}' >models/cpu-other/good.yaml
echo 'timings: [' >"models/cpu-other/$(printf 'b\033\377d').yaml"
cat >own.yaml <<'END'
cuda: {devices: none}
models: {dir: models}
trace: {file: kept.json, graph: kept.dot}
ranks:
  1: {cpu: {workers: 1}, node: {policy: dmda}}
contexts: {few: {cpus: 0}}
END
export COVEY_CUDA_STREAMS=2
succeeds 3 covey-info --config own.yaml --set cluster.balancer=diffuse
unset COVEY_CUDA_STREAMS
says '^Covey [0-9.]+ on 3 ranks$' \
    'CPU +4 workers on hardware threads 0-7: its share of the cores' \
    'CPU +1 worker on hardware threads 8-9: cpu.workers is 1 \(own.yaml:5\)' \
    'GPUs +0: cuda.devices is none \(own.yaml:1\)' \
    'transport +host: it has no GPU' \
    'policy +steal: node.policy is auto' \
    'node.policy +auto +default, on ranks 0,2$' 'node.policy +dmda +own.yaml:5, on rank 1$' \
    'cuda.streams +2 +COVEY_CUDA_STREAMS$' 'cluster.balancer +diffuse +--set$' \
    'cluster.batch +20ms +default$' 'trace.file +kept.json +own.yaml:3$' \
    'contexts.few.cpus +0 +own.yaml:6$' '^  affinity +the kernels' '^  diffuse +a loaded' \
    'cpu-other \(other hardware\)' 'good +2 timings, from 2 to 5 ms' 'b\?\?d +ignored: .*d.yaml:2: '
! grep -qE 'from policy.library|^  [a-z]+ +$' "$out" || fail "a built-in name has no description"
[ -z "$(find . -name "kept.*")" ] || fail "it wrote the trace that is meant for a real run"

echo 'ranks: {2: {cluster: {transport: host}}}' >host.yaml
real=$bin
bin=$3
succeeds 3 simulated-info --config host.yaml --json --set cuda.memory=1MiB
bin=$real
[ "$(wc -l <"$out")" = 1 ] || fail "not one line"
expect ranks 3
says '"workers": 1, "threads": "0-1", "reason": "[^"]*, less 2 for the GPUs' \
    '"ordinal": 1, [^}]*"bytes": 67108864, "pool_bytes": 1048576, "ranks": 1}\], "reason": "every GPU' \
    '"transport": \{"name": "nccl", "reason": "it reaches 1 of the 2 other ranks' \
    '"transport": \{"name": "host", "reason": "cluster.transport is host \(host.yaml:1\)"' \
    '"policy": \{"name": "dmdap", "reason": "node.policy is auto, and the rank has a GPU"' \
    '"cluster.transport": \[\{"value": "auto", "origin": "default", "ranks": \[0, 1\]\}, \{"value": "host"'

succeeds 0 covey-info --check own.yaml
says '^own.yaml is valid'
[ -z "$(find . -name "kept.*")" ] || fail "--check wrote the trace"
printf 'cpu:\n  wokers: 2\n' >typo.yaml
refused 2 'typo.yaml:2: unknown setting "cpu.wokers"; did you mean cpu.workers?' 2 covey-info --check typo.yaml
echo 'cpu: {workers: 9}' >large.yaml
refused 2 "large.yaml is well formed, but Covey does not open with it here: cpu.workers is 9" \
    0 covey-info --check large.yaml
echo 'hosts: {elsewhere: {node: {policy: stel}}}' >>large.yaml
refused 2 'large.yaml:2: policy must be one of auto, eager' 0 covey-info --check large.yaml
