#!/bin/sh
# An installed tree works after it has been moved: by CMake and by pkg-config, shared and static.
. "$(dirname "$0")/common.sh"

# With a component, the manifest of a real installation is left alone.
"$CMAKE" --install "$build" --prefix "$scratch/first" --component covey >/dev/null
prefix=$scratch/moved
mv first "$prefix"
lib=$prefix/$LIBDIR

! grep -rF -e "$source/" -e "$build/" -e "$scratch" "$lib/cmake" "$lib/pkgconfig" ||
    fail "the packages name the tree that they came from"
for file in README.md docs/installing.md examples/smallest.c configs/default.yaml include/covey/covey.h; do
    [ -f "$prefix/share/doc/covey/$file" ] || fail "the manual lacks $file"
done

nm --defined-only --extern-only --format=posix "$lib/libcovey.a" | awk 'NF > 1 { print $1 }' | sort >static.txt
nm --defined-only --dynamic --format=posix "$lib/libcovey.so" | awk '{ print $1 }' | sort >shared.txt
diff shared.txt static.txt || fail "the static library does not have just the shared one's names"

works_at "$prefix"
# shellcheck disable=SC2046 # A list of flags.
build_with_pkg_config static $(pkg-config --static --libs covey | sed 's/-lcovey/-l:libcovey.a/')
is_static static-c

build_user_project -DCMAKE_PREFIX_PATH="$prefix"
loads_from "$prefix" project/shared-c
loads_from "$prefix" project/shared-cpp

# A policy that links no library finds Covey's calls in the program, also in a static one.
# shellcheck disable=SC2046 # A list of flags.
"$CC" -shared -fPIC $(pkg-config --cflags covey) -o policy.so "$prefix/share/doc/covey/examples/newest_policy.c"
export COVEY_POLICY_LIBRARY="$scratch/policy.so"
counts project/shared-c project/shared-cpp project/static-c project/static-cpp ./static-c ./static-cpp
