#!/bin/sh
# find_package and covey_open refuse an MPI of the other family, and say which one Covey needs.
. "$(dirname "$0")/common.sh"

"$CMAKE" --install "$build" --prefix "$scratch/prefix" --component covey >/dev/null
! "$CMAKE" -S "$user" -B project -DCMAKE_PREFIX_PATH="$scratch/prefix" -DMPI_C_COMPILER="$3" >log.txt 2>&1 ||
    fail "Covey accepted $3"
tr -s ' \n' ' ' <log.txt | grep "Covey was built with .*($MPICC), but .* another MPI ($3)" || fail "$(cat log.txt)"

"$3" -Iprefix/include -o mixed "$user/user.c" -L"prefix/$LIBDIR" -lcovey -Wl,-rpath,"$scratch/prefix/$LIBDIR"
! UCX_TLS=self,sm ./mixed 2>log.txt || fail "a program ran on two MPIs"
grep "Covey was built with .*, but the program uses" log.txt || fail "$(cat log.txt)"
