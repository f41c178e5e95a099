#!/bin/sh
# Every row of expected.tsv in the folder given, which has SciPy's answers for the graphs beside it.
. "$(dirname "$0")/common.sh"
folder=${3:-}
[ -n "$folder" ] || exit 77

rows=0
while IFS='	' read -r file app flags source reached max_distance distance_sum; do
    rows=$((rows + 1))
    [ "$rows" != 1 ] || continue
    [ "$flags" != - ] || flags=
    # shellcheck disable=SC2086 # The flags are several words.
    set -- "covey-$app" --graph "$folder/$file" --source "$source" --cold $flags
    for count in 1 2 3; do
        if [ "$reached" = refused ]; then
            refused 2 "$file" $count "$@"
        else
            verified $count "$@"
            expect reached "$reached"
            # The table has ten digits.
            expect_near max_distance "$max_distance" 1e-9
            expect_near distance_sum "$distance_sum" 1e-9
        fi
    done
done <"$folder/expected.tsv"
[ "$rows" -gt 1 ] || fail "expected.tsv has no rows"
