#!/bin/sh
# With a tool attached, and no setting, each task of nvtx_program.c is inside a range of its name.
. "$(dirname "$0")/../apps/common.sh"

export NVTX_INJECTION64_PATH="$3"
succeeds 0 test-trace-nvtx
sed -n 's/^range //p' "$out" | paste - - - | uniq -c | tr -s ' \t' ' ' >ranges
diff - ranges <<'END' || fail "wrong ranges"
 300 stép begins has the kernel ends
 1 stép begins has the launch ends
END
