/* A small table of accounts. A rank's neighbours are those a power of two away. */
#include "cluster/migration/ledger.h"
#include "base/hash.h"

#include <math.h>

enum { FIRST_NEIGHBOUR = HEAVY_PLACES + LIGHT_PLACES };

/* In horizons. */
static const double SHORTEST_REST = 0.125;
static const double LONGEST_REST = 128;
/* A load may be fed as fast as it drains. So time alone does not take a rank's own word below this,
 * which makes a rank that has run dry ask it once. */
static const double LASTING_LOAD = 0.5;

/* It runs for every account at every step, where a call to fmax would take most of the time. */
static double larger(double one, double other)
{
    return one > other ? one : other;
}

static struct account *find(struct ledger *ledger, int rank)
{
    for (int i = 0; i < ledger->count; i++)
        if (ledger->accounts[i].rank == rank)
            return &ledger->accounts[i];
    return NULL;
}

static struct account blank_account(int rank)
{
    return (struct account){.rank = rank, .time = -INFINITY, .rest_until = -INFINITY};
}

void ledger_open(struct ledger *ledger, int rank, int rank_count, double horizon)
{
    *ledger = (struct ledger){.rank = rank, .horizon = horizon};
    for (; ledger->count < FIRST_NEIGHBOUR; ledger->count++)
        ledger->accounts[ledger->count] = blank_account(COVEY_NO_RANK);
    for (int n = 0, ahead; (ahead = neighbour_of(rank, rank_count, n)) != COVEY_NO_RANK; n++) {
        int behind = (int)((2 * (int64_t)rank - ahead + rank_count) % rank_count);
        int sides[] = {ahead, behind};
        for (int i = 0; i < 2; i++)
            if (!find(ledger, sides[i]))
                ledger->accounts[ledger->count++] = blank_account(sides[i]);
    }
}

uint64_t ledger_random(struct ledger *ledger)
{
    return hash_add(hash_add((uint64_t)ledger->rank, ledger->random++), 0);
}

/* The many light ranks must not crowd out the few heavy ones, so each have their own places. */
static struct account *find_or_add(struct ledger *ledger, int rank, bool is_heavy)
{
    struct account *account = find(ledger, rank);
    if (account)
        return account;
    account = &ledger->accounts[is_heavy ? 0 : HEAVY_PLACES];
    for (int i = is_heavy ? 0 : HEAVY_PLACES; i < (is_heavy ? HEAVY_PLACES : FIRST_NEIGHBOUR); i++)
        if (ledger->accounts[i].time < account->time)
            account = &ledger->accounts[i];
    *account = blank_account(rank);
    return account;
}

static void enter(struct ledger *ledger, struct estimate estimate, double now, bool is_first_hand)
{
    if (estimate.rank == COVEY_NO_RANK || estimate.rank == ledger->rank)
        return;
    struct account *account = find_or_add(ledger, estimate.rank, estimate.movable > 0);
    /* An age leaves out the time on the way, so what comes back round looks newer than it is. */
    if (!is_first_hand && now - estimate.age < account->time + ledger->horizon)
        return;
    account->is_first_hand = is_first_hand;
    account->seconds = estimate.seconds;
    account->movable = estimate.movable;
    account->time = now - estimate.age;
}

void ledger_learn(struct ledger *ledger, struct estimate estimate, double now)
{
    enter(ledger, estimate, now, true);
}

void ledger_read_digest(struct ledger *ledger, const struct digest *digest, double now)
{
    ledger_learn(ledger, digest->own, now);
    for (int i = 0; i < NAMED_RANKS; i++)
        enter(ledger, digest->named[i], now, false);
}

static double movable_now(const struct account *account, double now)
{
    return larger(account->movable - (now - account->time), 0);
}

static covey_load load_now(const struct ledger *ledger, const struct account *account, double now)
{
    double lasting = account->is_first_hand ? LASTING_LOAD * ledger->horizon : 0;
    lasting = lasting < account->movable ? lasting : account->movable;
    return (covey_load){.rank = account->rank,
                        .seconds = larger(account->seconds - (now - account->time), lasting),
                        .movable = larger(movable_now(account, now), lasting)};
}

covey_load ledger_load(struct ledger *ledger, int rank, double now)
{
    const struct account *account = find(ledger, rank);
    return account ? load_now(ledger, account, now) : (covey_load){.rank = rank};
}

static const struct account *heaviest_account(const struct ledger *ledger, double now)
{
    const struct account *heaviest = &ledger->accounts[0];
    for (int i = 1; i < ledger->count; i++)
        if (movable_now(&ledger->accounts[i], now) > movable_now(heaviest, now))
            heaviest = &ledger->accounts[i];
    return heaviest;
}

double ledger_heaviest(const struct ledger *ledger, double now, double *age)
{
    const struct account *heaviest = heaviest_account(ledger, now);
    *age = now - heaviest->time;
    return movable_now(heaviest, now);
}

static struct estimate tell_of(const struct account *account, double now)
{
    if (!account)
        return (struct estimate){.rank = COVEY_NO_RANK};
    covey_load load = {
        .rank = account->rank, .seconds = account->seconds, .movable = account->movable};
    /* A neighbour that has never spoken is infinitely old news, which displaces nothing. */
    return estimate_of(load, now - account->time);
}

/* Any of those with work to give, each as likely. */
static const struct account *draw_heavy(struct ledger *ledger, double now)
{
    const struct account *drawn = NULL;
    uint64_t seen = 0;
    for (int i = 0; i < ledger->count; i++)
        if (movable_now(&ledger->accounts[i], now) > 0 && ledger_random(ledger) % ++seen == 0)
            drawn = &ledger->accounts[i];
    return drawn;
}

static const struct account *draw_lightest(struct ledger *ledger, double now)
{
    const struct account *drawn = NULL;
    double least = INFINITY;
    uint64_t ties = 0;
    for (int i = 0; i < ledger->count; i++) {
        const struct account *account = &ledger->accounts[i];
        double seconds = load_now(ledger, account, now).seconds;
        if (account->rank == COVEY_NO_RANK || seconds > least)
            continue;
        ties = seconds < least ? 1 : ties + 1;
        least = seconds;
        if (ledger_random(ledger) % ties == 0)
            drawn = account;
    }
    return drawn;
}

struct digest ledger_digest(struct ledger *ledger, covey_load own, double now)
{
    const struct account *heaviest = heaviest_account(ledger, now);
    struct digest digest = {.own = estimate_of(own, 0)};
    digest.named[0] = tell_of(movable_now(heaviest, now) > 0 ? heaviest : NULL, now);
    digest.named[1] = tell_of(draw_lightest(ledger, now), now);
    for (int i = 2; i < NAMED_RANKS; i++)
        digest.named[i] = tell_of(draw_heavy(ledger, now), now);
    return digest;
}

size_t ledger_list(const struct ledger *ledger, double now, covey_load loads[LEDGER_CAPACITY])
{
    size_t count = 0;
    for (int i = 0; i < ledger->count; i++) {
        const struct account *account = &ledger->accounts[i];
        if (account->rank != COVEY_NO_RANK && account->rest_until <= now)
            loads[count++] = load_now(ledger, account, now);
    }
    return count;
}

void ledger_rest(struct ledger *ledger, int rank, double now, double seconds)
{
    struct account *account = find_or_add(ledger, rank, false);
    seconds = larger(larger(seconds, 2 * account->last_rest), SHORTEST_REST * ledger->horizon);
    account->last_rest = fmin(seconds, LONGEST_REST * ledger->horizon);
    account->rest_until = now + account->last_rest;
}

void ledger_wake(struct ledger *ledger, int rank)
{
    struct account *account = find(ledger, rank);
    if (account) {
        account->rest_until = -INFINITY;
        account->last_rest = 0;
    }
}

bool ledger_is_resting(struct ledger *ledger, int rank, double now)
{
    const struct account *account = find(ledger, rank);
    return account && account->rest_until > now;
}
