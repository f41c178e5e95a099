#!/bin/sh
# covey-cholesky's CUDA kernels, and its GPU baselines. Skipped without a GPU.
. "$(dirname "$0")/common.sh"

attempt 0 covey-cholesky --n 1 --set cuda.devices=1
[ $status != 2 ] || exit 77

for ranks in 1 2; do
    verified "$ranks" covey-cholesky --n 5003
    expect_that tasks_gpu "x > 0"
done

printf '%s\n' 'node: {policy: affinity}' 'policy: {kernels: "*", spill: false}' >gpu-only.yaml

# With room for 8 tiles of the 36, they must come in again.
verified 0 covey-cholesky --n 8192 --tile 1024 --cold --set cuda.memory=65MiB --config gpu-only.yaml
expect_that bytes_to_device "x > 36 * 1024 * 1024 * 8"

market a.mtx "array real symmetric" "3 3" 4 12 -16 37 -43 98
verified 0 covey-cholesky --a a.mtx --tile 2 --out l.npy --config gpu-only.yaml
expect tasks_gpu 4

# cuSOLVER reports a bad pivot on the device.
market indefinite.mtx "array real symmetric" "4 4" 4 2 0 0 2 0 0 1 0 -5
refused 2 "order 4" 2 covey-cholesky --a indefinite.mtx --tile 2 --config gpu-only.yaml

verified 0 covey-bench cholesky --n 3001 --repeat 1
expect_figures covey cusolver cusolver_resident
