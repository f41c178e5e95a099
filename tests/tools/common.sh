#!/bin/sh
# What the tools' command-line tests add to the apps'.
here=$(cd "$(dirname "$0")" && pwd)
. "$here/../apps/common.sh"

# says PATTERN...: each matches a line of the output.
says() {
    for pattern; do
        grep -qE -- "$pattern" "$out" || fail "no line matches: $pattern"
    done
}
