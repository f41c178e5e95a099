/* Pauses double while bursts stay quick, so a kernel that is only mostly tiny loses little. */
#include "node/backoff.h"
#include "base/clock.h"

#include <math.h>

enum { BURST = 16 };

/* In seconds. A quick burst leaves room for the cache misses that it is meant to end. */
static const double QUICK_BURST = BURST * 4e-6;
static const double SHORTEST_PAUSE = 2e-6;
static const double LONGEST_PAUSE = 2e-4;

bool backoff_count(struct backoff *backoff, double predicted)
{
    if (predicted < TINY_TASK)
        return ++backoff->streak >= BURST;
    backoff->streak = 0;
    backoff->pause /= 2;
    return false;
}

double backoff_choose(struct backoff *backoff, uint64_t others, double now)
{
    bool is_in_the_way = others != backoff->others && now - backoff->since < QUICK_BURST;
    double pause = is_in_the_way ? fmin(2 * backoff->pause + SHORTEST_PAUSE, LONGEST_PAUSE) : 0;
    *backoff = (struct backoff){.since = now + pause, .others = others, .pause = pause};
    return pause;
}

void backoff_pause(struct backoff *backoff, const struct node *node)
{
    uint64_t others = counter_read(&node->submitted) + counter_read(&node->workers[0]->tasks);
    if (backoff_choose(backoff, others, clock_now()) == 0)
        return;
    while (clock_now() < backoff->since)
        if (node->may_spin)
            relax();
        else
            sched_yield();
}
