#!/bin/sh
# Stands in for a program of one rank, whose policy's name says how it misbehaves.
report='{"seconds":1,"ranks":1,"policy":"steal","settings":{"node.policy":{"takers":1}}}'

# Leaves a process in a session of its own, and waits. Their ids go into the file "ids". The test
# that started the tuner may have a signal sent to it meanwhile.
hang() {
    setsid sleep 60 &
    echo $$ $! >ids
    [ -z "${SIGNAL:-}" ] || kill -s "$SIGNAL" "${TUNER:?}"
    exec sleep 60
}

[ $# = 0 ] || { read -r line && [ "$line" = "$1" ]; } || exit 9
case $OMPI_COVEY_TRIAL in
*=hangs) hang ;;
*=resists) trap '' TERM && hang ;;
*=fails) printf 'the \033cause\n%s\nadvice\n%s\n[host:7] more\n' -------------------- -------------------- >&2 && exit 3 ;;
*=lacks) printf '%s\nno such\nprogram\n%s\n' -------------------- -------------------- >&2 && exit 132 ;;
*=crashes) kill -KILL $$ ;;
*=quits) exit 0 ;;
*=overrides) report=$(echo "$report" | sed 's/"takers":1/"takers":0/') ;;
*=splits) report=$(echo "$report" | sed 's/"seconds":1/"seconds":0.75/') && echo "covey-trial-1 $report" >&2 ;;
esac
echo "[1,0]<stderr>:covey-trial-1 $report" >&2
