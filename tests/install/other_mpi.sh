#!/bin/sh
# find_package refuses an MPI of the other family, and says which one Covey needs.
. "$(dirname "$0")/common.sh"

"$CMAKE" --install "$build" --prefix "$scratch/prefix" --component covey >/dev/null
! "$CMAKE" -S "$user" -B project -DCMAKE_PREFIX_PATH="$scratch/prefix" -DMPI_C_COMPILER="$3" >log.txt 2>&1 ||
    fail "Covey accepted $3"
tr -s ' \n' ' ' <log.txt | grep "Covey was built with .*($MPICC), but .* another MPI ($3)" || fail "$(cat log.txt)"
