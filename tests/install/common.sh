# shellcheck shell=sh
# What the tests of installing share. Each is run as: sh TEST.sh SOURCE_FOLDER BUILD_FOLDER, with the
# variables that CMakeLists.txt sets, and works in a temporary folder.
set -eu
source=$1
build=$2
user=$source/tests/install/user
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset DESTDIR CMAKE_BUILD_TYPE CMAKE_EXPORT_COMPILE_COMMANDS

fail() {
    echo "FAILED: $*"
    exit 1
}

# counts PROGRAM...: they are the ranks of one job, since starting one is most of the cost.
counts() {
    for program; do
        shift
        set -- "$@" : -n 1 "$program"
    done
    shift
    "$MPIEXEC" "$@" >count.txt </dev/null
    [ "$(cat count.txt)" = "counted to 7" ] || fail "the program printed: $(cat count.txt)"
}

# loads_from FOLDER PROGRAM: it uses that folder's shared library, by its soname.
loads_from() {
    library=$(ldd "$2" | sed -n 's/.*libcovey\.so\.[0-9]* => \(.*\) (.*/\1/p')
    case $(realpath "$library") in "$(realpath "$1")"/*) ;; *) fail "$2 loads $library" ;; esac
}

is_static() {
    ! ldd "$1" | grep libcovey || fail "$1 loads the shared library"
}

# build_user_project CMAKE_OPTIONS...: builds it in project/.
build_user_project() {
    "$CMAKE" -S "$user" -B project -DMPI_C_COMPILER="$MPICC" -DMPI_CXX_COMPILER="$MPICXX" "$@"
    "$CMAKE" --build project --parallel "$(nproc)"
    is_static project/static-c
    is_static project/static-cpp
}

# build_with_pkg_config NAME FLAGS...: makes NAME-c and NAME-cpp with the plain compilers. They look for
# libraries where they were linked, since MPI or CUDA may be outside the system's folders.
# shellcheck disable=SC2086 # Lists of flags.
build_with_pkg_config() {
    name=$1
    shift
    flags="-Wall -Wextra -Wpedantic -Werror $(pkg-config --cflags covey)"
    flags="$flags $(pkg-config --static --libs-only-L covey | sed -E 's/(^| )-L/ -Wl,-rpath,/g')"
    "$CC" -std=c11 $flags -o "$name-c" "$user/user.c" "$@"
    "$CXX" -std=c++17 $flags -o "$name-cpp" -x c++ "$user/user.c" "$@"
}

# works_at PREFIX: its programs run, and so do a user's that are built by its covey.pc.
works_at() {
    for program in "$build"/bin/covey-*; do
        program=$1/$BINDIR/${program##*/}
        [ -x "$program" ] || fail "there is no $program"
        ! ldd "$program" | grep 'not found' || fail "$program lacks a library"
    done
    loads_from "$1" "$1/$BINDIR/covey-gemm"
    "$MPIEXEC" -n 2 "$1/$BINDIR/covey-gemm" --n 64 --json --config "$1/share/covey/configs/cpu-only.yaml" |
        grep '"verified": true'

    export PKG_CONFIG_PATH="$1/$LIBDIR/pkgconfig"
    # shellcheck disable=SC2046 # A list of flags.
    build_with_pkg_config shared $(pkg-config --libs covey)
    loads_from "$1" shared-c
    counts ./shared-c ./shared-cpp
}

# pack GENERATOR: makes a package in the working folder. With its own component and no make, CPack
# neither rebuilds the tree nor replaces the manifest of a real installation.
pack() {
    "$CPACK" -G "$1" --config "$build/CPackConfig.cmake" -B "$scratch" -D CPACK_CMAKE_GENERATOR=Ninja \
        -D CPACK_INSTALL_CMAKE_PROJECTS="$build;Covey;covey;/"
}
