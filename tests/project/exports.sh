#!/bin/sh
# The library exports exactly the functions that the public headers declare.
# Usage: exports.sh NM LIBRARY HEADER_FOLDER
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Declarations are found by their form, not by COVEY_API, so that one that lacks it is caught.
grep -h '^[A-Za-z]' "$3"/*.h | grep -vE '^(typedef|static) ' | grep -oE '\bcovey_[a-z0-9_]+\(' |
    tr -d '(' | sort >"$scratch/declared"
"$1" --dynamic --defined-only "$2" | awk '{ print $NF }' | sort >"$scratch/exported"

grep -qx covey_open "$scratch/declared"
comm -23 "$scratch/declared" "$scratch/exported" | sed 's/$/ is declared but not exported/'
comm -13 "$scratch/declared" "$scratch/exported" | sed 's/$/ is exported but not declared/'
cmp -s "$scratch/declared" "$scratch/exported"
