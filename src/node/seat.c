/* Who has the seat: a thread of the program that waits in Covey, or else the stand-in. */
#include "node/seat.h"
#include "node/backoff.h"
#include "node/cpu.h"
#include "node/job.h"
#include "node/model_choice.h"

void seat_call_stand_in(struct seat *seat)
{
    if (!atomic_exchange(&seat->stand_in_is_called, true))
        bell_ring(&seat->stand_in_bell);
}

/* A thread that stands by is not using its core, so the ticker need not find that out first. */
static void relieve_bystanders(struct seat *seat)
{
    if (atomic_load(&seat->bystanders) > 0 && atomic_load(&seat->has_work) &&
        !atomic_load(&seat->is_taken))
        seat_call_stand_in(seat);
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

covey_status seat_open(struct node *node)
{
    struct seat *seat = &node->seat;
    seat->window = (size_t)node->config.settings->node.window;
    seat->window_memory = (size_t)node->config.settings->node.window_memory;
    covey_status status = thread_start(&seat->stand_in, node, node->workers[0]->core,
                                       "covey-stand-in", stand_in_main, node);
    return status
               ? status
               : thread_start(&seat->ticker, node, NO_CORE, "covey-ticker", seat_ticker_main, node);
}

void seat_close(struct node *node)
{
    struct seat *seat = &node->seat;
    bell_ring(&seat->stand_in_bell);
    bell_ring(&seat->ticker_bell);
    thread_join(&seat->stand_in);
    thread_join(&seat->ticker);
}
