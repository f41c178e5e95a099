#!/bin/sh
# layers.sh catches each kind of violation, planted in a small tree.
set -eu
layers=$(dirname "$0")/layers.sh
tree=$(mktemp -d)
trap 'rm -rf "$tree"' EXIT
mkdir -p "$tree/src/base" "$tree/src/node" "$tree/src/cluster" "$tree/src/cuda" \
    "$tree/src/policies" "$tree/apps" "$tree/tools/tune"
touch "$tree/src/top.h" "$tree/src/base/a.h" "$tree/src/node/a.h" "$tree/src/cluster/a.h"
sh "$layers" "$tree"

# refused FOLDER LINE
refused() {
    echo "$2" >"$tree/$1/planted.c"
    if output=$(sh "$layers" "$tree") || ! echo "$output" | grep -q "^$1/planted.c"; then
        echo "not caught in $1: $2"
        exit 1
    fi
    rm "$tree/$1/planted.c"
}

refused src/base '#include "node/a.h"'
refused src/base '#include <hwloc.h>'
refused src/node '#include <mpi.h>'
refused src/node '#include <covey/covey.h>'
refused src/node '#include <cuda_runtime_api.h>'
refused src/node '#include "../cluster/a.h"'
refused src/cluster '#include "top.h"'
refused src/cuda '#include "node/a.h"'
refused src/policies '#include "base/a.h"'
refused apps '#include <node/a.h>'
refused tools '#include "base/a.h"'
refused tools/tune '#include "node/a.h"'
refused src/node '#ifdef COVEY_HAS_CUDA'
