#!/bin/sh
# covey-tune stops and reports bad candidates, and leaves no process of theirs, however it ends.
. "$(dirname "$0")/common.sh"
pretender=$here/pretender.sh

has_survivor() {
    read -r first second <ids
    kill -0 "$first" 2>/dev/null || kill -0 "$second" 2>/dev/null
}

# The tuner is given a child that is none of its business, and an input that each run must read.
echo word >input
# shellcheck disable=SC2016 # For the inner shell.
sh -c 'sleep 60 & echo $! >bystander; exec "$@"' sh "$bin/covey-tune" --budget 15 \
    --try node.policy=resists,fails,lacks,crashes,quits,overrides,splits,same -- sh "$pretender" word \
    >"$out" 2>"$err" <input || fail "exit status $?"
kill "$(cat bystander)" || fail "a process that it had not started was ended"
! has_survivor || fail "a process survived"
says 'timed from covey_open to covey_close' 'failed +node.policy=resists: stopped after' \
    'node.policy=fails: exit status 3: the \?cause$' 'node.policy=crashes: signal 9' \
    'node.policy=lacks: exit status 132: no such program$' \
    'node.policy=quits: it ended without closing' 'node.policy=overrides: the command overrode' \
    '^ +3 +1.5 .*node.policy=splits$' '^No gain' 'changes nothing'
[ "$(grep -v '^#' covey-tuned.yaml)" = "version: 1" ] || fail "it changed a setting"

# end_by SIGNAL FLAGS...: sends it once a candidate hangs, and sets $status.
end_by() {
    rm ids
    signal=$1
    shift
    status=0
    # shellcheck disable=SC2016 # For the inner shell.
    env --default-signal=INT SIGNAL="$signal" sh -c 'TUNER=$$ exec "$@"' sh "$bin/covey-tune" \
        --try node.policy=hangs "$@" -- sh "$pretender" >"$out" 2>"$err" || status=$?
}

end_by INT --json --out interrupted.yaml
[ $status = 130 ] || fail "exit status $status"
! has_survivor || fail "a process survived Ctrl-C"
expect verdict '"undecided"'
says '"settings": \{\}, "seconds": 1.0, "runs": 1'
grep -q '^# Interrupted' interrupted.yaml || fail "no file"

echo '# earlier' >covey-tuned.yaml
end_by TERM --force
[ "$(cat covey-tuned.yaml)" = "# earlier" ] || fail "an earlier result was replaced by none"

end_by KILL --force
for _ in $(seq 2000); do
    has_survivor || break
    sleep 0.01
done
! has_survivor || fail "a process survived the tuner"

# script(1) gives it a terminal.
script -qec "'$bin/covey-tune' --force --try node.policy=same -- sh '$pretender'" /dev/null \
    >"$out" 2>"$err" </dev/null || fail "on a terminal"
says '[0-9]+ s left; round 2, . of 2: node.policy=same'
