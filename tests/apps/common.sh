#!/bin/sh
# What the command-line tests share. Each is run as: sh TEST.sh BIN_FOLDER MPIEXEC [ARGUMENT],
# and works in a temporary folder.
set -eu
bin=$1
mpiexec=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/work"
cd "$scratch/work"
out=$scratch/out
err=$scratch/err

# Open MPI otherwise lingers for a second or two after a rank exits with a failure.
export OMPI_MCA_odls_base_sigkill_timeout=0

fail() {
    echo "FAILED: $*"
    cat "$out" "$err"
    exit 1
}

# attempt RANKS PROGRAM FLAGS...: sets $status. With 0 ranks it runs without a launcher.
attempt() {
    echo "$*"
    ranks=$1
    program=$2
    shift 2
    set -- "$bin/$program" "$@"
    [ "$ranks" = 0 ] || set -- "$mpiexec" -n "$ranks" "$@"
    status=0
    "$@" >"$out" 2>"$err" </dev/null || status=$?
}

# The first field of this name in the JSON that was printed.
field() {
    grep -oE "\"$1\": (\[[^]]*\]|[^,}]*)" "$out" | head -n 1 | cut -d ' ' -f 2-
}

expect() {
    [ "$(field "$1")" = "$2" ] || fail "$1 is not $2"
}

# expect_that NAME CONDITION: an awk condition on the field's value, x.
expect_that() {
    value=$(field "$1")
    case $value in [0-9]*) ;; *) fail "$1 is not a number" ;; esac
    awk -v x="$value" "BEGIN { exit !($2) }" || fail "$1 fails $2"
}

# expect_near NAME VALUE RELATIVE_ERROR
expect_near() {
    expect_that "$1" "x >= $2 * (1 - $3) && x <= $2 * (1 + $3)"
}

# expect_figures NAMES...: each of covey-bench's contenders has a median, or is not installed.
expect_figures() {
    # The medians come after the maps, which use the same names.
    sed -i 's/.*"missing": {\([^}]*\)}.*"rounds": {[^}]*}/\1/' "$out"
    for name; do
        grep -q "\"$name\": \"not installed" "$out" || expect_that "$name" "x > 0"
    done
}

# succeeds RANKS PROGRAM FLAGS...
succeeds() {
    attempt "$@"
    [ "$status" = 0 ] || fail "exit status $status"
}

# verified RANKS PROGRAM FLAGS...: it succeeds, and prints one JSON object that says so.
verified() {
    succeeds "$@" --json
    [ "$(wc -l <"$out")" = 1 ] || fail "not one line"
    grep -q '^{.*}$' "$out" || fail "not a JSON object"
    expect verified true
}

# refused STATUS WORDS RANKS PROGRAM FLAGS...: one error with these words, and no file changed.
refused() {
    wanted=$1
    words=$2
    shift 2
    before=$(ls -Ail --full-time)
    attempt "$@"
    [ "$status" = "$wanted" ] || fail "exit status $status, not $wanted"
    [ "$(grep -c "^$2: " "$err")" = 1 ] || fail "not exactly one error"
    grep "^$2: " "$err" | grep -qF -- "$words" || fail "the error lacks: $words"
    [ "$wanted" != 2 ] || [ ! -s "$out" ] || fail "something on standard output"
    [ "$(ls -Ail --full-time)" = "$before" ] || fail "files changed"
}

# market FILE KIND LINES...
market() {
    name=$1
    kind=$2
    shift 2
    printf '%s\n' "%%MatrixMarket matrix $kind" "$@" >"$name"
}

# expect_values FILE BYTES VALUES: those of a .npy file that an app wrote, column by column.
expect_values() {
    found=$(od -An -v -j 128 -t "f$2" "$1" | xargs)
    [ "$found" = "$3" ] || fail "$1 holds $found"
}
