#!/bin/sh
# Functions from PTX, cubin and fatbin files on a real GPU. Skipped without one.
# Usage: cuda_files.sh PROJECT_ROOT NVCC EXAMPLE TEST_PROGRAM
set -eu
root=$1
nvcc=$2
example=$3
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

result=$("$example" "$example.ptx")
[ "$result" != "y ends in 2997, by a CPU" ] || exit 77
[ "$result" = "y ends in 2997, by a GPU" ]

for format in ptx cubin fatbin; do
    "$nvcc" --$format -arch=native -I"$root/include" -o functions.$format \
        "$root/tests/models/functions.cu"
done
# A cubin runs only on GPUs of its major version, so at least one of these two is foreign.
for architecture in 75 80; do
    "$nvcc" --cubin -arch=sm_$architecture -o sm_$architecture.cubin "$root/examples/cuda_file.cu"
done
echo "no code" >text.ptx
sed 's/ret;/retire;/' functions.ptx >faulty.ptx
"$4"
