#!/bin/sh
# A random program, with every feature and on test devices, leaves a trace that keeps all promises.
. "$(dirname "$0")/../apps/common.sh"

export COVEY_TRACE_FILE=trace.json
succeeds 3 test-random-graph test dmdap multiple 7000 5
succeeds 0 test-trace-check trace.json
grep -qE '^[1-9][0-9]* tasks, [1-9][0-9]* copies, [1-9][0-9]* sends' "$out" || fail "little is in it"
