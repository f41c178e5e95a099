#!/bin/sh
# covey-preempt on the CPU workers, and covey-axpy's --sms where it cannot be met.
. "$(dirname "$0")/common.sh"

quick="--jobs 4 --period 10 --tile 48 --set cuda.devices=none"

# shellcheck disable=SC2086 # The flags are meant to be split.
{
    for scheduler in application priority shares deadline; do
        verified 0 covey-preempt $quick --scheduler "$scheduler"
        expect scheduler "\"$scheduler\""
        expect_that foreground_p99_ratio "x > 0"
        expect_that throughput_ratio "x > 0"
    done
    verified 0 covey-preempt $quick --level 1 --set queues.scheduler=shares
    expect_that share_ratio "x > 0"
    verified 2 covey-preempt $quick --level 0 --cold --repeat 2
    expect foreground_p99_ratio "$(field unscheduled_p99_ratio)"
    # A kernel that outlasts the period must still be seen to stop.
    verified 0 covey-preempt $quick --level 1 --background long
    expect_that suspension_p99_ms "x > 0"
    verified 0 covey-preempt $quick --level 3
    expect_that interruptions "x > 0"
}

refused 2 "--level" 0 covey-preempt --level 4
refused 2 "--tile must be at most" 0 covey-preempt --tile 100000
refused 2 "--sms takes" 0 covey-axpy --sms 6,,7
refused 2 "--sms needs a GPU" 0 covey-axpy --sms 6,7 --set cuda.devices=none
