/* The three kinds of thread around the seat: callers, the stand-in, and the ticker, which calls
 * the stand-in and moves messages while every worker is in a long kernel. */
#include "node/seat.h"
#include "base/clock.h"
#include "node/backoff.h"
#include "node/cpu.h"
#include "node/job.h"
#include "node/model_choice.h"

#include <math.h>

/* In seconds. Each tick interrupts a worker, so they slow down while they find nothing to do. */
static const double TICK = 1e-3;
static const double SHORTEST_TICK = 1e-4;
static const double LONGEST_TICK = 8e-3;
/* Gentle, since the other end may be moving bytes in its turn. */
static const double MOVING_SLOWDOWN = 1.25;
/* MPI does not say whether a poll moved bytes, but one that takes this long has. */
static const double USEFUL_POLL = 2.5e-5;

/* Staying up this long spares a busy program a wake-up after each of its waits. */
enum { IDLE_TICKS_BEFORE_PARKING = 50 };

static void call_stand_in(struct seat *seat)
{
    if (!atomic_exchange(&seat->stand_in_is_called, true))
        bell_ring(&seat->stand_in_bell);
}

/* A thread that stands by is not using its core, so the ticker need not find that out first. */
static void relieve_bystanders(struct seat *seat)
{
    if (atomic_load(&seat->bystanders) > 0 && atomic_load(&seat->has_work) &&
        !atomic_load(&seat->is_taken))
        call_stand_in(seat);
}

void seat_offer_work(struct node *node)
{
    if (!atomic_load(&node->seat.has_work))
        atomic_store(&node->seat.has_work, true);
    relieve_bystanders(&node->seat);
}

static bool take_seat(struct seat *seat)
{
    return !atomic_load(&seat->is_taken) && !atomic_exchange(&seat->is_taken, true);
}

static void leave_seat(struct seat *seat)
{
    atomic_store(&seat->is_taken, false);
    if (atomic_load(&seat->standing) > 0)
        bell_ring(&seat->lobby);
}

/* Returns true with the seat taken, or false once the wait is over. */
static bool stand(struct node *node, const struct shift *shift, bool wants_seat)
{
    struct seat *seat = &node->seat;
    const struct network *network = &node->config.network;
    atomic_int *count = wants_seat ? &seat->standing : &seat->bystanders;
    bool is_seated = false;
    atomic_fetch_add(count, 1);
    relieve_bystanders(seat);
    for (;;) {
        unsigned rings = bell_rings(&seat->lobby);
        if (shift->is_over(shift->context))
            break;
        is_seated = wants_seat && take_seat(seat);
        if (is_seated)
            break;
        bool polls = shift->moves_messages && network->progress(network->context) != TRAFFIC_NONE;
        seat_watch(node, shift->wait);
        bell_wait(&seat->lobby, rings, polls ? SHORTEST_TICK : LONGEST_UNWATCHED);
    }
    atomic_fetch_sub(count, 1);
    return is_seated;
}

void seat_watch(struct node *node, struct wait *wait)
{
    node->config.watch.look(node->config.watch.context, wait);
}

static bool has_ended(void *context)
{
    const struct wait *wait = context;
    return wait->has_given_up || wait->is_over(wait->context);
}

void seat_wait(struct node *node, struct wait *wait)
{
    bool is_opener = wait->is_opener;
    bool wants_seat = !wait->stands_by;
    const struct network *network = &node->config.network;
    struct shift shift = {.is_over = has_ended,
                          .context = wait,
                          .wait = wait,
                          .moves_messages = network->progress && (network->any_thread || is_opener),
                          .always_polls = is_opener};
    if (!is_opener)
        seat_note_other_thread(&node->seat);
    if (has_ended(wait))
        return;
    atomic_fetch_add(&node->seat.callers, 1);
    if ((wants_seat && take_seat(&node->seat)) || stand(node, &shift, wants_seat)) {
        cpu_work(node->workers[0], &shift);
        leave_seat(&node->seat);
        /* It may have made a task ready that it meant to run itself. */
        if (node_pending(node) > 0)
            worker_pass_on(node->workers[0]);
    }
    atomic_fetch_sub(&node->seat.callers, 1);
}

void seat_wake_callers(struct node *node)
{
    if (atomic_load(&node->seat.callers) == 0)
        return;
    worker_wake(node->workers[0]);
    if (atomic_load(&node->seat.standing) > 0 || atomic_load(&node->seat.bystanders) > 0)
        bell_ring(&node->seat.lobby);
}

bool seat_is_drained(void *node)
{
    return node_pending(node) == 0;
}

void seat_drain(struct node *node)
{
    seat_wait(node, &(struct wait){.kind = WAIT_FOR_ALL,
                                   .call = "covey_close",
                                   .is_opener = true,
                                   .is_over = seat_is_drained,
                                   .context = node});
}

static bool is_half_empty(const struct node *node)
{
    return node_pending_outside_queues(node) <= node->seat.window / 2;
}

void seat_note_retired(struct node *node, size_t count)
{
    const struct seat *seat = &node->seat;
    atomic_fetch_add(&node->retired, count);
    if (atomic_load(&seat->callers) > 0 &&
        (seat_is_drained(node) || (atomic_load(&seat->submitters) > 0 && is_half_empty(node))))
        seat_wake_callers(node);
}

/* The pending jobs may all be waiting for a handle that the program holds. */
static bool has_room(void *context)
{
    struct node *node = context;
    return is_half_empty(node) || atomic_load(&node->holds) > 0;
}

static void wait_for_room(struct node *node, bool is_opener, bool (*is_over)(void *), void *context)
{
    if (node->config.trace)
        atomic_fetch_add(&node->config.trace->full_windows, 1);
    seat_wait(node, &(struct wait){.kind = WAIT_FOR_ROOM,
                                   .call = "a submission",
                                   .is_opener = is_opener,
                                   .is_over = is_over,
                                   .context = context});
}

void seat_make_room(struct node *node, bool is_opener)
{
    if (this_worker)
        return;
    atomic_fetch_add(&node->seat.submitters, 1);
    wait_for_room(node, is_opener, has_room, node);
    atomic_fetch_sub(&node->seat.submitters, 1);
}

static bool queue_has_room(void *context)
{
    const covey_queue *queue = context;
    const struct node *node = queue->node;
    return atomic_load(&queue->pending) <= node->seat.window / 2 || atomic_load(&node->holds) > 0;
}

void seat_make_room_in(covey_queue *queue, bool is_opener)
{
    if (!this_worker && atomic_load(&queue->pending) >= queue->node->seat.window)
        wait_for_room(queue->node, is_opener, queue_has_room, queue);
}

/* Should the kernel turn long, the backlog keeps the workers busy until its model has noticed. */
bool seat_run_tiny_task(struct job *job)
{
    struct node *node = job->node;
    if (!node->scheduler.policy->is_bypassable || this_worker || job->membership ||
        job->memories != memory_bit(COVEY_HOST) ||
        model_settle_on(job->model, COVEY_KIND_CPU, 0, job->work, 0).seconds >= TINY_TASK ||
        node_pending(node) <= SHORT_TASK_SAMPLING * (uint64_t)node->cpu_count ||
        !take_seat(&node->seat))
        return false;
    cpu_run_one(node->workers[0], job);
    seat_offer_work(node);
    leave_seat(&node->seat);
    return true;
}

static bool caller_is_back(void *node)
{
    return atomic_load(&((struct node *)node)->seat.standing) > 0;
}

static void stand_in(struct node *node)
{
    struct seat *seat = &node->seat;
    if (!take_seat(seat))
        return;
    atomic_store(&seat->has_work, false);
    cpu_work(node->workers[0], &(struct shift){.is_over = caller_is_back,
                                               .context = node,
                                               .moves_messages = node->config.network.any_thread,
                                               .ends_when_idle = true});
    atomic_fetch_add(&node->workers[0]->spells, 1);
    /* The caller's wait may end before it takes the seat. */
    if (caller_is_back(node))
        worker_pass_on(node->workers[0]);
    leave_seat(seat);
    relieve_bystanders(seat);
}

static void *stand_in_main(void *argument)
{
    struct node *node = argument;
    struct seat *seat = &node->seat;
    for (;;) {
        unsigned rings = bell_rings(&seat->stand_in_bell);
        if (atomic_load(&node->is_closing))
            return NULL;
        if (atomic_exchange(&seat->stand_in_is_called, false))
            stand_in(node);
        else
            bell_wait(&seat->stand_in_bell, rings, FOREVER);
    }
}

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
        call_stand_in(seat);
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

static void *ticker_main(void *argument)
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

covey_status seat_open(struct node *node)
{
    struct seat *seat = &node->seat;
    seat->window = (size_t)node->config.settings->node.window;
    covey_status status = thread_start(&seat->stand_in, node, node->workers[0]->core,
                                       "covey-stand-in", stand_in_main, node);
    return status ? status
                  : thread_start(&seat->ticker, node, NO_CORE, "covey-ticker", ticker_main, node);
}

void seat_close(struct node *node)
{
    struct seat *seat = &node->seat;
    bell_ring(&seat->stand_in_bell);
    bell_ring(&seat->ticker_bell);
    thread_join(&seat->stand_in);
    thread_join(&seat->ticker);
}
