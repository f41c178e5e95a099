/* The schedulers. Each gives every queue a rank, and a queue is suspended while a rival of a lower
 * rank runs. Only a queue with ready tasks is anybody's rival, so they never idle the workers. */
#include "base/clock.h"
#include "node/sharing/membership.h"

#include <math.h>

/* In seconds: it breaks ties between turns. */
static const double HAIR = 1e-9;

static bool is_contender(const covey_queue *queue)
{
    return queue->ready > 0 && !queue->is_paused;
}

static bool are_rivals(const covey_queue *one, const covey_queue *other)
{
    bool share_workers =
        one->context == other->context || one->is_for_guests || other->is_for_guests;
    return share_workers && (one->demand & other->demand);
}

/* A queue without tasks here may still wait for a value that this rank must send. */
static double due(const covey_queue *queue)
{
    if (queue->deadline == 0)
        return INFINITY;
    return queue->deadline +
           (list_is_empty(&queue->members)
                ? queue->latest_submission
                : CONTAINER(queue->members.next, struct membership, in_queue)->submitted_at);
}

static double own_rank(const struct queues *queues, const covey_queue *queue)
{
    switch (queues->schedule) {
    case COVEY_SCHEDULER_PRIORITY:
        return -(double)queue->priority;
    case COVEY_SCHEDULER_SHARES:
        return queue->turn + HAIR * queue->slot;
    case COVEY_SCHEDULER_DEADLINE:
        return due(queue);
    default:
        return 0;
    }
}

/* An idle queue has no turn to lend. */
static bool lends(const struct queues *queues, const covey_queue *lender, const covey_queue *queue)
{
    return queue_owes(queue, lender->needs[queue->slot]) && !lender->is_paused &&
           (queues->schedule != COVEY_SCHEDULER_SHARES || lender->ready > 0);
}

static double rank_of(struct queues *queues, const covey_queue *queue)
{
    double rank = own_rank(queues, queue);
    EACH_QUEUE (lender, queues)
        if (lends(queues, lender, queue))
            rank = fmin(rank, own_rank(queues, lender));
    if (queues->schedule == COVEY_SCHEDULER_PRIORITY &&
        queue_owes(queue, queue->loan_from_tasks.order))
        rank = fmin(rank, -(double)queue->loan_from_tasks.priority);
    return rank;
}

struct contender {
    covey_queue *queue;
    double rank;
};

static int line_up(struct queues *queues, struct contender line[QUEUE_SLOTS])
{
    int count = 0;
    EACH_QUEUE (queue, queues) {
        if (!is_contender(queue))
            continue;
        double rank = rank_of(queues, queue);
        queue->standing =
            queues->schedule == COVEY_SCHEDULER_PRIORITY ? (int)-rank : queue->priority;
        int place = count++;
        for (; place > 0 && line[place - 1].rank > rank; place--)
            line[place] = line[place - 1];
        line[place] = (struct contender){queue, rank};
    }
    return count;
}

/* Guests are never suspended: their homes may be waiting for them, and cannot lend from afar. */
static queue_set find_outranked(struct queues *queues)
{
    struct contender line[QUEUE_SLOTS];
    queue_set outranked = 0;
    int count = line_up(queues, line);
    for (int i = 0; i < count; i++)
        for (int j = 0; j < i && line[j].rank < line[i].rank && !line[i].queue->is_for_guests; j++)
            if (!(outranked & queue_bit(line[j].queue)) && are_rivals(line[i].queue, line[j].queue))
                outranked |= queue_bit(line[i].queue);
    return outranked;
}

static void account(struct queues *queues, double now)
{
    EACH_QUEUE (queue, queues)
        if (queues->running & queue_bit(queue))
            queue->used += (now - queues->accounted_at) / queue->share;
    queues->accounted_at = now;
}

static void switch_over(covey_queue *queue, bool is_suspended, double now)
{
    if (queue->gate)
        atomic_store(queue->gate, !is_suspended);
    if (!is_suspended)
        return;
    queue->suspended_at = now;
    queue->counts.suspensions++;
    queue->counts.stop_seconds = 0;
}

void arbiter_decide(struct queues *queues)
{
    double now = clock_now();
    account(queues, now);
    queue_set suspended = find_outranked(queues);
    queue_set ready = 0;
    EACH_QUEUE (queue, queues) {
        suspended |= queue->is_paused ? queue_bit(queue) : 0;
        ready |= queue->ready > 0 ? queue_bit(queue) : 0;
    }
    queues->running = ready & ~suspended;
    queue_set changed = suspended ^ atomic_exchange(&queues->suspended, suspended);
    EACH_QUEUE (queue, queues)
        if (changed & queue_bit(queue))
            switch_over(queue, suspended & queue_bit(queue), now);
    queues->is_stale = false;
}

/* Time that a queue did not want is not saved up, and what it had to itself is no debt. */
void arbiter_note_activation(struct queues *queues, covey_queue *queue)
{
    account(queues, clock_now());
    double least = INFINITY;
    EACH_QUEUE (other, queues)
        if (other != queue && is_contender(other))
            least = fmin(least, other->used);
    double slice = 1e-9 * (double)queue->node->config.settings->queues.slice;
    if (isfinite(least))
        queue->used = fmin(fmax(queue->used, least), least + slice / queue->share);
    queue->turn = queue->used;
    queues->is_stale = true;
}

void arbiter_set_schedule(struct queues *queues, covey_queue_scheduler schedule)
{
    if (schedule == queues->schedule)
        return;
    account(queues, clock_now());
    EACH_QUEUE (queue, queues)
        queue->turn = queue->used = 0;
    queues->schedule = schedule;
    queues->is_stale = true;
}

void arbiter_end_slice(struct queues *queues)
{
    account(queues, clock_now());
    EACH_QUEUE (queue, queues)
        queue->turn = queue->used;
    queues->is_stale = true;
}
