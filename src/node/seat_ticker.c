/* The ticker: a thread that calls the stand-in, and moves messages while every worker is in a long
 * kernel. */
#include "base/clock.h"
#include "node/node.h"

#include <math.h>

/* In seconds. Each tick interrupts a worker, so they slow down while they find nothing to do. */
static const double TICK = 1e-3;
static const double LONGEST_TICK = 8e-3;
/* Gentle, since the other end may be moving bytes in its turn. */
static const double MOVING_SLOWDOWN = 1.25;
/* MPI does not say whether a poll moved bytes, but one that takes this long has: an empty one takes
 * up to 5 us, and one that fills Open MPI's shared buffers 14 us or more. */
static const double USEFUL_POLL = 1e-5;

/* Staying up this long spares a busy program a wake-up after each of its waits. */
enum { IDLE_TICKS_BEFORE_PARKING = 50 };

void seat_notice_work(struct node *node)
{
    struct seat *seat = &node->seat;
    if (atomic_load(&seat->ticker_is_parked) && atomic_exchange(&seat->ticker_is_parked, false))
        bell_ring(&seat->ticker_bell);
}

struct ticker {
    uint64_t submitted;
    int idle_ticks;
    double interval;
};

static void tick(struct node *node, struct ticker *ticker)
{
    struct seat *seat = &node->seat;
    const struct network *network = &node->config.network;
    bool is_pending = node_pending(node) > 0;
    seat_watch(node, NULL);
    double start = clock_now();
    enum traffic traffic = network->any_thread ? network->progress(network->context) : TRAFFIC_NONE;
    bool was_useful = clock_now() - start >= USEFUL_POLL;
    uint64_t submitted = counter_read(&node->submitted);
    bool is_away = submitted == ticker->submitted;
    bool is_vacant = !atomic_load(&seat->is_taken);
    if (is_pending && is_away && is_vacant && atomic_load(&seat->has_work))
        seat_call_stand_in(seat);
    ticker->submitted = submitted;
    ticker->idle_ticks = is_pending || !is_away || traffic ? 0 : ticker->idle_ticks + 1;
    double longest = is_vacant ? TICK : LONGEST_TICK;
    if (traffic != TRAFFIC_MOVING || atomic_load(&node->poller))
        ticker->interval = fmin(2 * ticker->interval, longest);
    else if (was_useful)
        ticker->interval = SHORTEST_TICK;
    else
        ticker->interval = fmin(MOVING_SLOWDOWN * ticker->interval, TICK);
}

static bool listens(const struct node *node)
{
    return node->config.network.any_thread && atomic_load(&node->listens);
}

static bool hears_traffic(const struct node *node)
{
    const struct network *network = &node->config.network;
    return listens(node) && network->progress(network->context) != TRAFFIC_NONE;
}

static void park(struct node *node, const struct ticker *ticker, unsigned rings)
{
    struct seat *seat = &node->seat;
    /* With the lock, a submitter sees the flag or has been counted. */
    spin_lock(&node->submission);
    atomic_store(&seat->ticker_is_parked, true);
    spin_unlock(&node->submission);
    while (seat_is_drained(node) && counter_read(&node->submitted) == ticker->submitted &&
           bell_rings(&seat->ticker_bell) == rings && !hears_traffic(node))
        bell_wait(&seat->ticker_bell, rings, listens(node) ? LONGEST_TICK : FOREVER);
    atomic_store(&seat->ticker_is_parked, false);
}

void *seat_ticker_main(void *argument)
{
    struct node *node = argument;
    struct seat *seat = &node->seat;
    struct ticker ticker = {.interval = TICK};
    for (;;) {
        unsigned rings = bell_rings(&seat->ticker_bell);
        if (atomic_load(&node->is_closing))
            return NULL;
        if (ticker.idle_ticks < IDLE_TICKS_BEFORE_PARKING) {
            bell_wait(&seat->ticker_bell, rings, ticker.interval);
            tick(node, &ticker);
            continue;
        }
        park(node, &ticker, rings);
        ticker.idle_ticks = 0;
    }
}
