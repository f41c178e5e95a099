# shellcheck shell=sh
# What the scripts share: installing missing packages, and building. Source it from the project's root.

missing=

# need "PACKAGES" COMMAND...: notes the Debian packages as missing unless the command succeeds.
# Asking the tools, and not dpkg, accepts a site's own MPI or CMake.
need() {
    packages=$1
    shift
    "$@" >/dev/null 2>&1 || missing="$missing $packages"
}

has_mpi() {
    command -v mpirun && mpicc -E -include mpi.h -x c /dev/null
}

need_build_packages() {
    need build-essential sh -c 'cc --version && c++ --version && make --version'
    need cmake cmake --version
    need pkg-config pkg-config --version
    need "libopenmpi-dev openmpi-bin" has_mpi
    need libhwloc-dev pkg-config hwloc
    need libyaml-dev pkg-config yaml-0.1
    need libjansson-dev pkg-config jansson
    need libopenblas-dev pkg-config openblas
    need liblapacke-dev pkg-config lapacke
    need zlib1g-dev pkg-config zlib
    need libcmocka-dev pkg-config cmocka
}

need_lint_packages() {
    need clang-format clang-format --version
    need clang-tidy clang-tidy --version
    need shellcheck shellcheck --version
}

is_root() {
    [ "$(id -u)" -eq 0 ]
}

# sudo may ask for a password only where someone can answer.
may_be_root() {
    is_root || sudo -n true 2>/dev/null || { [ -t 0 ] && command -v sudo >/dev/null && sudo -v; }
}

as_root() {
    if is_root; then "$@"; else sudo "$@"; fi
}

install_missing() {
    [ -n "$missing" ] || return 0
    if ! command -v apt-get >/dev/null; then
        echo "Install this system's equivalents of these Debian packages, then try again:$missing" >&2
        exit 1
    fi
    echo "Missing packages:$missing"
    if ! may_be_root; then
        echo "Install them with this command, then try again:" >&2
        echo "  sudo apt-get update && sudo apt-get install -y --no-install-recommends$missing" >&2
        exit 1
    fi
    # One unreachable source fails the update, though the others may have all that is needed.
    as_root apt-get update -qq || true
    # shellcheck disable=SC2086 # A list of words.
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
    missing=
}

# nproc alone would obey OMP_NUM_THREADS, which users of BLAS often set to 1.
job_count() {
    echo "${CMAKE_BUILD_PARALLEL_LEVEL:-$(env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc)}"
}

# build FOLDER [cmake --build OPTIONS]: a folder keeps the options that it was configured with.
build() {
    cmake -S . -B "$1"
    cmake --build "$@" --parallel "$(job_count)"
}

# Open MPI's settings, which other MPIs ignore.
keep_mpi_on_this_host() {
    # Allow root, and two ranks on one core (4.x, then 5.x).
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    # Stay off the network, and avoid a system call that containers forbid.
    export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo
    export OMPI_MCA_btl_vader_single_copy_mechanism=none
}

# NVIDIA's packages do not put nvcc on the PATH.
if [ -x /usr/local/cuda/bin/nvcc ]; then
    PATH=$PATH:/usr/local/cuda/bin
fi
