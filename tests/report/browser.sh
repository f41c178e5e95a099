#!/bin/sh
# The page's scripts run to their end in Chromium, and leave names as text. Skipped without Chromium.
# The argument is the program large-trace.
command -v chromium >/dev/null || exit 77
. "$(dirname "$0")/../apps/common.sh"

for ranks in 1 256; do
    "$3" $ranks 2 16 '</script><img src=x>' >run.json
    succeeds 0 covey-report run.json
    # The sandbox does not start as root or in a container. No name resolves, so nothing is fetched.
    chromium --headless --no-sandbox --user-data-dir="$scratch/profile" --enable-logging=stderr \
        --disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND' \
        --dump-dom "file://$PWD/run.html" >page.txt 2>"$err"
    ! grep -q ':CONSOLE' "$err" || fail "the console has a message"
    ! grep -q '<img' page.txt || fail "a name became an element"
    grep -qF '<bdi>&lt;/script&gt;&lt;img src=x&gt;</bdi>' page.txt || fail "a name is lost"
    grep -qE '100% of (32|8,192) predictions' page.txt || fail "the last chart was not drawn"
done
