#!/bin/sh
# The tools on a real GPU. Skipped without one.
. "$(dirname "$0")/common.sh"

attempt 0 covey-info --set cuda.devices=1 --set cuda.memory=1GiB
grep -q "sees no GPU" "$err" && exit 77
says 'GPUs +1: cuda.devices is 1 \(--set\)' 'policy +dmdap: ' \
    'device [0-9]+: .+, [1-9][0-9]* SMs, a pool of 1 of [1-9][0-9.]* GiB, at [0-9a-fA-F:.]+$'

export CUDA_VISIBLE_DEVICES="${CUDA_VISIBLE_DEVICES:-0}"
CUDA_VISIBLE_DEVICES=${CUDA_VISIBLE_DEVICES%%,*}
succeeds 2 covey-info
says 'GPUs +1: every GPU that it sees' 'shared by 2 ranks' \
    'transport +host: (it shares its GPU with rank 0|Covey was built without NCCL)'

# The program reports its GPU, so the GPU's settings are among the candidates.
export XDG_CACHE_HOME="$scratch/cache"
succeeds 0 covey-tune --budget 1000 --json -- sh "$here/replay.sh" "$bin/covey-gemm" --n 1024
says '"cuda.pipeline": "32"\}, "seconds": 2' '"node.policy": "affinity"\}, "seconds": 2'
! grep -q '"failure": "' "$out" || fail "a candidate failed"
