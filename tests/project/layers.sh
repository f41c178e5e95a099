#!/bin/sh
# Each folder includes only what its layer may, and no conditional in the library picks a back end.
# Usage: layers.sh PROJECT_ROOT
set -eu
cd "$1"

# What a file may include, besides the C library and the public headers that are free of MPI.
allowed_for() {
    case $1 in
    include/covey/covey.h | include/covey/runtime.h) echo mpi ;;
    include/covey/cublas.h) echo gpu ;;
    include/*) ;;
    support/*) echo yaml ;;
    src/base/*) echo base yaml jansson ;;
    src/node/*) echo base node device hwloc ;;
    src/cluster/*) echo base node device cluster transport mpi ;;
    src/cuda/*) echo base device transport cuda gpu ;;
    src/policies/*) echo policies mpi ;;
    src/*/*) ;;
    src/*) echo top base node device cluster transport cuda policies mpi hwloc yaml jansson ;;
    tools/info/*) echo top base node mpi yaml jansson ;;
    tools/tune/*) echo base yaml jansson ;;
    *) echo mpi gpu hwloc yaml jansson ;;
    esac
}

# The kind of a header of the library's, by its path under src/.
inner_kind() {
    case $1 in
    node/device.h) echo device ;;
    cluster/transport.h) echo transport ;;
    */*) echo "${1%%/*}" ;;
    *) echo top ;;
    esac
}

# kind_of FILE HEADER: prints nothing for a header that any file may include.
kind_of() {
    case $2 in
    *../*) echo relative ;;
    mpi.h | covey/covey.h | covey/runtime.h) echo mpi ;;
    cuda.h | cuda_* | cublas* | cusolver* | nccl.h | covey/cublas.h) echo gpu ;;
    hwloc.h | hwloc/*) echo hwloc ;;
    yaml.h | jansson.h) echo "${2%.h}" ;;
    *) [ -f "${1%/*}/$2" ] || [ ! -f "src/$2" ] || inner_kind "$2" ;;
    esac
}

check_includes() {
    allowed=" $(allowed_for "$1") "
    sed -n 's/^ *# *include *["<]\([^">]*\).*/\1/p' "$1" | while read -r header; do
        kind=$(kind_of "$1" "$header")
        case $allowed in
        *" $kind "*) ;;
        *) [ -z "$kind" ] || echo "$1 may not include $header" ;;
        esac
    done
}

list_violations() {
    for folder in include support src apps bench examples tools; do
        [ ! -d "$folder" ] || find "$folder" -name '*.[ch]' -o -name '*.cu' -o -name '*.cpp'
    done | while read -r file; do
        check_includes "$file"
    done
    grep -rnE '^ *# *(if|elif).*(CUDA|NCCL|TRAC)' src | grep -vE '#ifndef COVEY_[A-Z_]+_H$' |
        sed 's/$/: let CMake pick a file instead/'
}

[ -d src/node ]
violations=$(list_violations)
printf '%s\n' "$violations"
[ -z "$violations" ]
