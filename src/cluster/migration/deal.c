/* Takes ready tasks from the policy, works out what each would cost on the other rank, and sends
 * those that the balancer chooses. */
#include "cluster/migration/cache.h"
#include "node/sharing/membership.h"

#include <stdlib.h>

/* How far into the policy's queues one request looks, and how many tasks it may get. */
enum { MOST_SEEN = 65536, MOST_CANDIDATES = 256 };

/* A deal may send this many times the bytes that have been timed on its link. Until any have, it
 * may send a few, at a nominal speed. */
static const double TRUST = 4;
static const double NOMINAL_SECONDS_PER_BYTE = 1e-9;

struct lot {
    struct job *job;
    covey_candidate terms;
    double bytes; /* That the other rank lacks. */
    size_t place; /* In the order of surrender. */
};

struct tally {
    double lacking_here;
    double lacking_there;
    double written;
    size_t footprint;
};

static struct tally tally_own(const struct job *job, int peer)
{
    struct tally tally = {0};
    for (size_t i = 0; i < job->use_count; i++) {
        const struct use *use = &job->uses[i];
        double bytes = (double)use->data->bytes;
        bool reads = use->mode & COVEY_MODE_READ;
        tally.lacking_here += reads && data_keeper(use->data) != COVEY_NO_RANK ? bytes : 0;
        tally.lacking_there += reads && !registry_is_at(use, peer) ? bytes : 0;
        tally.written += use_is_output(use) ? bytes : 0;
        tally.footprint += use->mode ? cache_footprint(use->data->bytes) : 0;
    }
    return tally;
}

/* A link that has been timed one way only is taken to be as fast the other way. */
static double seconds_per_byte(const struct wire *wire, const struct wire *opposite)
{
    if (wire->bytes > 0)
        return wire_seconds_per_byte(wire);
    return opposite->bytes > 0 ? wire_seconds_per_byte(opposite) : NOMINAL_SECONDS_PER_BYTE;
}

/* False if the job cannot go to that rank. */
static bool appraise(const struct migration *migration, int peer, double now, struct lot *lot)
{
    const struct node *node = migration->node;
    const struct job *job = lot->job;
    if (job->is_guest ? guest_home(job) != peer
                      : !job->may_move || export_message_size(job) > LONGEST_TASK_MESSAGE)
        return false;
    /* The mark of a failure crosses in place of bytes, which an event or an empty handle lacks. */
    if (!job->is_guest && (job->failed || job_failed_input(job)))
        return false;
    if (job_queue(job) && queue_is_suspended(job_queue(job)))
        return false;
    struct forecast forecast = load_forecast(job);
    covey_candidate *terms = &lot->terms;
    terms->seconds_here = forecast.seconds < 0 ? load_guess(node, now) : forecast.seconds;
    terms->workers_here = forecast.kind == COVEY_KIND_GPU ? node->gpu_count : node->cpu_count;
    if (!menu_price(migration, peer, job, terms))
        return false;
    struct tally tally = job->is_guest
                             ? (struct tally){.lacking_there = (double)guest_sole_bytes(job)}
                             : tally_own(job, peer);
    const struct wire *out = menu_wire(migration, peer);
    const struct wire *in = &migration->cluster->peers[peer].wire;
    terms->returns = job->is_guest;
    terms->follows = !job->is_guest && registry_suitor(job) == peer;
    terms->transfer_here = tally.lacking_here * seconds_per_byte(in, out);
    terms->transfer_there = tally.lacking_there * seconds_per_byte(out, in);
    terms->transfer_back = tally.written * seconds_per_byte(in, out);
    lot->bytes = tally.lacking_there;
    return tally.footprint <= menu_cache_limit(migration, peer);
}

static int compare_costs(const void *left, const void *right)
{
    const struct lot *one = left;
    const struct lot *other = right;
    /* Bytes for each second of work, without dividing by a time that may be zero. */
    double first = one->bytes * other->terms.seconds_here;
    double second = other->bytes * one->terms.seconds_here;
    if (first != second)
        return first < second ? -1 : 1;
    return (one->place > other->place) - (one->place < other->place);
}

/* How many of the first lots the link and the other rank's cache can be trusted with. */
static size_t count_affordable(const struct migration *migration, int peer, const struct lot *lots,
                               size_t count)
{
    double timed = menu_wire(migration, peer)->total_bytes;
    double budget =
        fmin(fmax(TRUST * timed, UNTIMED_BYTES), (double)menu_cache_limit(migration, peer) / 2);
    size_t affordable = 0;
    for (; affordable < count && lots[affordable].bytes <= budget; affordable++)
        budget -= lots[affordable].bytes;
    return affordable == 0 && (timed > 0 || lots[0].terms.returns) ? 1 : affordable;
}

/* Sends the lots that move, and leaves them without a job. Returns how many terms it has set. */
static size_t strike(struct migration *migration, const struct stance *stance, int peer,
                     const struct note *request, struct lot *lots, size_t count,
                     covey_candidate *terms)
{
    if (count == 0)
        return 0;
    qsort(lots, count, sizeof *lots, compare_costs);
    count = count_affordable(migration, peer, lots, count);
    for (size_t i = 0; i < count; i++)
        terms[i] = lots[i].terms;
    if (count == 0 || !market_choose(&migration->market, stance, peer, request, terms, count))
        probe_if_useful(migration, peer, stance, lots[0].bytes);
    /* The most urgent were surrendered last, and should arrive first. */
    for (size_t i = count; i-- > 0;) {
        if (!terms[i].moves)
            continue;
        if (lots[i].job->is_guest)
            guest_return(lots[i].job);
        else
            export_send(migration, lots[i].job, peer);
        lots[i].job = NULL;
    }
    return count;
}

struct table {
    struct job *seen[MOST_SEEN];
    size_t seen_count;
    struct lot lots[MOST_CANDIDATES];
    size_t lot_count;
    covey_candidate terms[MOST_CANDIDATES];
};

/* A rank may always return its guests, since their homes are waiting for them. */
static void lay_table(struct migration *migration, const struct stance *stance, int peer,
                      struct table *table)
{
    bool gives_own = stance->load.movable > 0;
    table->seen_count = table->lot_count = 0;
    while ((gives_own || migration->partners[peer].guests) && table->seen_count < MOST_SEEN &&
           table->lot_count < MOST_CANDIDATES) {
        struct lot lot = {.job = scheduler_surrender(migration->node), .place = table->seen_count};
        if (!lot.job)
            return;
        table->seen[table->seen_count++] = lot.job;
        if ((gives_own || lot.job->is_guest) && appraise(migration, peer, stance->now, &lot) &&
            (lot.job->is_guest || lot.terms.seconds_here >= SHORTEST_MOVABLE))
            table->lots[table->lot_count++] = lot;
    }
}

void deal_serve(struct migration *migration, const struct stance *stance, int peer,
                const struct note *request)
{
    if (!migration->table)
        migration->table = migration_resize(migration, NULL, sizeof *migration->table);
    struct table *table = migration->table;
    lay_table(migration, stance, peer, table);
    size_t judged =
        strike(migration, stance, peer, request, table->lots, table->lot_count, table->terms);
    for (size_t i = 0; i < table->lot_count; i++)
        table->seen[table->lots[i].place] = table->lots[i].job;
    for (size_t i = table->seen_count; i-- > 0;)
        if (table->seen[i])
            scheduler_put_back(table->seen[i]);
    struct stance after = migration_stance(migration);
    market_answer(&migration->market, &after, peer, table->terms, judged);
}

bool deal_place(struct migration *migration, struct job *job, int peer)
{
    struct stance stance = migration_stance(migration);
    struct lot lot = {.job = job};
    covey_candidate terms;
    if (!migration_may_give(migration) || !appraise(migration, peer, stance.now, &lot))
        return false;
    stance.load.seconds += lot.terms.seconds_here / lot.terms.workers_here;
    strike(migration, &stance, peer, NULL, &lot, 1, &terms);
    return !lot.job;
}
