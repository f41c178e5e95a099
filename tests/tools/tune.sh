#!/bin/sh
# covey-tune with a real program: settings reach its ranks, and its own are neither beaten nor lost.
. "$(dirname "$0")/common.sh"
unset COVEY_MODELS_SAVE

cat >own.yaml <<'END'
cuda: {devices: none}
models: {dir: models}
node: {policy: priority}
ranks: {1: {node: {policy: dmda}}}
END
cp own.yaml before.yaml
succeeds 0 covey-tune --try node.policy=eager --try node.window=5,6 -- sh "$here/replay.sh" \
    "$mpiexec" -n 2 "$bin/covey-axpy" --n 1000 --config own.yaml --set node.window=9
says 'timed by the "seconds"' '^ +1\* +1 +0 +10 +node.policy=eager$' '^ +2 +2 +0 +10 +\(the baseline\)$' \
    'node.window is not tuned: it is fixed at 9 by --set' 'node.policy is tuned on 1 of the 2 ranks' \
    '^Gain: node.policy=eager$' 'In 10 fresh pairs of runs it was 2.00 times as fast'
cmp own.yaml before.yaml
[ "$(grep -v '^#' covey-tuned.yaml)" = "version: 1
$(sed s/priority/eager/ own.yaml)" ] || fail "it wrote: $(cat covey-tuned.yaml)"
# Only the first run saves models.
[ "$(cat report-* | grep -c '"models.save":{"takers":2,"value":"true"}')" = 1 ] || fail "saving"
[ "$(cat report-* | grep -c '"models.save":{"takers":2,"value":"false"}')" = 2 ] || fail "saving"

refused 2 "covey-tuned.yaml exists" 0 covey-tune -- true
export COVEY_MODELS_SAVE=false COVEY_NODE_POLICY=dmda
refused 2 "nothing to try: node.policy is not tuned: it is fixed at dmda by COVEY_NODE_POLICY" \
    0 covey-tune --force --try node.policy=eager -- "$bin/covey-axpy" --n 1000 --config own.yaml
unset COVEY_NODE_POLICY
refused 2 "own.yaml is the command's own config" 0 covey-tune --force --out own.yaml \
    --try node.policy=eager --try node.window=5,6 -- sh "$here/replay.sh" false
echo '# edited' >>own.yaml
refused 2 "own.yaml is not here what it was for rank 0" 0 covey-tune --force \
    --try node.policy=eager --try node.window=5,6 -- sh "$here/replay.sh" false

cp covey-tuned.yaml earlier.yaml
attempt 0 covey-tune --force --try node.policy=stael -- "$bin/covey-axpy" --n 1000 --set cuda.devices=none
if [ $status != 1 ] || ! grep -q "every candidate failed" "$err"; then
    fail "exit status $status"
fi
cmp covey-tuned.yaml earlier.yaml

rm covey-tuned.yaml
refused 2 "never opened and closed Covey" 0 covey-tune -- true
refused 1 "fails before any tuning, with exit status 1" 0 covey-tune -- false
refused 2 "cannot run true; touch x: No such file" 0 covey-tune -- 'true; touch x'
refused 2 "give a command after --" 0 covey-tune --
refused 2 "did you mean node.policy?" 0 covey-tune --try node.polcy=eager -- true
refused 2 "cluster.batch must be a time" 0 covey-tune --try cluster.batch=1ms,2 -- true
refused 2 "without semicolons" 0 covey-tune --try 'custom.a=1;cpu.bind=no' -- true
refused 2 "names cpu.bind twice" 0 covey-tune --try cpu.bind=no --try cpu.bind=yes -- true
refused 2 "cannot write absent/a.yaml" 0 covey-tune --out absent/a.yaml -- true
