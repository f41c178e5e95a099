#!/bin/sh
# FetchContent gives both libraries, and leaves the parent project as it was.
. "$(dirname "$0")/common.sh"

# The tree as it is now, which may have changes or no history, in a repository of its own.
# shellcheck disable=SC2046 # A list of names.
unset $(git rev-parse --local-env-vars)
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
git init --quiet --initial-branch=main origin
(cd "$source" && cp -R CMakeLists.txt cmake include src support "$scratch/origin")
git -C origin add .
git -C origin -c user.name=test -c user.email=test commit --quiet --message=Covey

build_user_project -DCOVEY_URL="file://$scratch/origin"
loads_from project project/shared-cpp
counts project/shared-c project/shared-cpp project/static-c project/static-cpp

! grep -E '^(CMAKE_BUILD_TYPE:STRING=.|CMAKE_CUDA_|CMAKE_INSTALL_LIBDIR|CPACK_|(HWLOC|YAML|JANSSON)_)' \
    project/CMakeCache.txt || fail "Covey made those choices for its parent"
! find project -name compile_commands.json -o -name CTestTestfile.cmake -o -name CPackConfig.cmake | grep . ||
    fail "Covey made those files for its parent"
"$CMAKE" --install project --prefix "$scratch/installed"
[ ! -e installed ] || fail "installing the parent installs Covey"
