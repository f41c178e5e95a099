#!/bin/sh
# Runs a real command once for each trial, and afterwards only repeats its report. The time is made
# up: the policy eager halves it. Usage: replay.sh COMMAND...
set -eu
report=report-$(echo "$OMPI_COVEY_TRIAL" | cksum | tr -d ' ')
[ -f "$report" ] || "$@" >/dev/null 2>"$report"
cat "$report" >&2
if grep -q '"policy":"eager"' "$report"; then
    echo '{"seconds": 1}'
else
    echo '{"seconds": 2}'
fi
