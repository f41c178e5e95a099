#!/bin/sh
# docs/api.md names every public function and type, and it and docs/from-starpu.md name nothing that
# the headers lack.
# Usage: api_index.sh PROJECT_ROOT
set -eu
cd "$1"

# Declarations begin a line, and a struct's or an enum's name follows its closing brace.
declared() {
    grep -hE '^(COVEY_API|static .*inline|typedef|\} )' include/covey/*.h | grep -v covey_internal_ |
        grep -oE '\bcovey_[a-z0-9_]+[(;]' | tr -d '(;' | sort -u
}

faults() {
    for name in $(declared); do
        grep -qF "\`$name\`" docs/api.md || echo "docs/api.md lacks $name"
    done
    for page in docs/api.md docs/from-starpu.md; do
        grep -oE '\b(covey|COVEY)_[A-Za-z0-9_]+' $page | sort -u | while read -r name; do
            [ "$name" = covey_internal_ ] || grep -qw "$name" include/covey/*.h ||
                echo "$page has $name, which is in no header"
        done
    done
}

declared | grep -qx covey_open
declared | grep -qx covey_task
found=$(faults)
printf '%s\n' "$found"
[ -z "$found" ]
