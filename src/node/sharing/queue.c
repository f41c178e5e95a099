/* Takes a queue's tasks from submission, through being held and in flight, to their end. */
#include "base/clock.h"
#include "node/gpu.h"
#include "node/sharing/membership.h"

#include <limits.h>

static bool precedes(const covey_job *one, const covey_job *other)
{
    int first = job_of(one)->membership->priority;
    int second = job_of(other)->membership->priority;
    return first != second ? first > second : one->order < other->order;
}

/* Of skew heaps. */
static covey_job *merge(covey_job *one, covey_job *other)
{
    covey_job *root = NULL;
    covey_job **place = &root;
    while (one && other) {
        covey_job *top = precedes(one, other) ? one : other;
        other = top == one ? other : one;
        one = top->links[1];
        top->links[1] = top->links[0];
        *place = top;
        place = &top->links[0];
    }
    *place = one ? one : other;
    return root;
}

int queue_add_priorities(int one, int other)
{
    int64_t sum = (int64_t)one + other;
    return sum > INT_MAX ? INT_MAX : sum < INT_MIN ? INT_MIN : (int)sum;
}

/* Of those with held tasks, the one with the fewest in flight; or NULL. */
static struct pile *next_pile(covey_queue *queue)
{
    struct pile *best = NULL;
    for (struct pile *pile = queue->piles; pile != queue->piles + PILES; pile++)
        if (pile->held &&
            (!best || pile->in_flight < best->in_flight ||
             (pile->in_flight == best->in_flight && precedes(pile->held, best->held))))
            best = pile;
    return best;
}

static struct job *take_held(const covey_queue *queue, struct pile *pile)
{
    struct job *job = (struct job *)pile->held;
    pile->held = merge(job->view.links[0], job->view.links[1]);
    /* A GPU sorts what it is given by priority, and launches must keep their order. */
    if (!job->membership->launch)
        job->view.priority = queue_add_priorities(job->membership->priority, queue->standing);
    return job;
}

bool queue_is_suspended(const covey_queue *queue)
{
    return atomic_load(&queue->node->queues.suspended) & queue_bit(queue);
}

static bool may_admit(const covey_queue *queue, const struct pile *pile)
{
    return pile && !queue_is_suspended(queue) &&
           (queue->in_flight < queue->most_in_flight ||
            (!queue->is_bound_strict && !pile->in_flight));
}

static void admit(covey_queue *queue, struct fifo *admitted)
{
    for (struct pile *pile;
         queue->ready > queue->in_flight && may_admit(queue, pile = next_pile(queue));) {
        struct job *job = take_held(queue, pile);
        job->membership->in_flight_from = pile;
        pile->in_flight++;
        queue->in_flight++;
        /* Outside the lock, two threads could post launches out of order. */
        if (job->membership->launch)
            gpu_post_job(node_gpu(queue->node, queue->device), job);
        else
            fifo_push(admitted, &job->link);
    }
}

void queues_lock(struct node *node)
{
    spin_lock(&node->queues.lock);
}

void queues_unlock(struct node *node)
{
    struct queues *queues = &node->queues;
    queue_set before = atomic_load(&queues->suspended);
    if (queues->is_stale)
        arbiter_decide(queues);
    queue_set after = atomic_load(&queues->suspended);
    struct fifo admitted = {0};
    EACH_QUEUE (queue, queues)
        admit(queue, &admitted);
    bool wakes_callers = queues->wakes_callers;
    bool wakes_warden = after && !queues->is_warden_awake;
    queues->wakes_callers = false;
    queues->is_warden_awake |= wakes_warden;
    spin_unlock(&queues->lock);

    while (admitted.first)
        scheduler_dispatch(job_of_link(fifo_pop(&admitted)));
    for (int i = 0; after != before && i < node->gpu_count; i++)
        worker_wake(node_gpu_worker(node, COVEY_GPU(i)));
    if (wakes_callers)
        seat_wake_callers(node);
    if (wakes_warden)
        bell_ring(&queues->warden_bell);
}

static uint64_t order_at(const struct list *link)
{
    return CONTAINER(link, struct membership, in_queue)->job->view.order;
}

uint64_t queue_newest(const covey_queue *queue)
{
    return list_is_empty(&queue->members) ? 0 : order_at(queue->members.previous);
}

void queue_enlist(struct job *job)
{
    struct membership *membership = job->membership;
    covey_queue *queue = membership->listed_in;
    /* In a suspended queue it would keep its turn, and hold up older tasks than itself. */
    for (size_t i = 0; i < job->use_count; i++)
        job->uses[i].commutes = COMMUTES_NOT;
    membership->submitted_at = clock_now();
    queues_lock(job->node);
    if (list_is_empty(&queue->members))
        atomic_store(&queue->oldest, job->view.order);
    list_append(&queue->members, &membership->in_queue);
    atomic_fetch_add(&queue->pending, 1);
    atomic_fetch_add(&job->node->queues.pending, 1);
    queues_unlock(job->node);
}

static void land(covey_queue *queue, struct membership *membership)
{
    if (!membership->in_flight_from)
        return;
    queue->in_flight--;
    membership->in_flight_from->in_flight--;
    membership->in_flight_from = NULL;
}

static struct pile *pile_for(covey_queue *queue, const struct job *job)
{
    if (job->membership->launch)
        return queue->piles;
    struct pile *last = &queue->piles[PILES - 1];
    struct pile *vacant = last;
    for (struct pile *pile = queue->piles + 1; pile != last; pile++) {
        if (pile->context == job->membership->context && pile->memories == job->memories)
            return pile;
        vacant = pile->held || pile->in_flight ? vacant : pile;
    }
    vacant->context = job->membership->context;
    vacant->memories = job->memories;
    return vacant;
}

static void hold(covey_queue *queue, struct job *job)
{
    job->view.links[0] = job->view.links[1] = NULL;
    struct pile *pile = pile_for(queue, job);
    pile->held = merge(pile->held, &job->view);
}

void queue_offer(struct job *job)
{
    struct node *node = job->node;
    struct membership *membership = job->membership;
    covey_queue *queue = membership->queue;
    queues_lock(node);
    if (queue->ready == 0)
        arbiter_note_activation(&node->queues, queue);
    queue->ready += !membership->is_ready;
    membership->is_ready = true;
    node->queues.is_stale |= (job->memories & ~queue->demand) != 0;
    queue->demand |= job->memories;
    land(queue, membership);
    hold(queue, job);
    queues_unlock(node);
}

struct job *queues_surrender(struct node *node)
{
    if (atomic_load(&node->queues.pending) == 0)
        return NULL;
    struct job *job = NULL;
    queues_lock(node);
    EACH_QUEUE (queue, &node->queues)
        for (int i = 1; !job && i < PILES && !queue_is_suspended(queue); i++)
            job = queue->piles[i].held ? take_held(queue, &queue->piles[i]) : NULL;
    queues_unlock(node);
    return job;
}

bool queue_let_go(struct job *job)
{
    struct node *node = job->node;
    covey_queue *queue = job->membership->queue;
    queues_lock(node);
    bool is_kept = queue_is_suspended(queue);
    land(queue, job->membership);
    if (is_kept)
        hold(queue, job);
    queues_unlock(node);
    return !is_kept;
}

static void stop_being_ready(covey_queue *queue, struct membership *membership)
{
    land(queue, membership);
    if (membership->is_ready && --queue->ready == 0) {
        queue->demand = 0;
        queue->node->queues.is_stale = true;
    }
    membership->is_ready = false;
}

int queue_note_departure(struct job *job)
{
    covey_queue *queue = job->membership->queue;
    queues_lock(job->node);
    int priority = queue->standing;
    stop_being_ready(queue, job->membership);
    queues_unlock(job->node);
    return priority;
}

static void note_stop(covey_queue *queue)
{
    if (queue_is_suspended(queue))
        queue->counts.stop_seconds = clock_now() - queue->suspended_at;
}

void queue_note_interruption(covey_queue *queue)
{
    queues_lock(queue->node);
    queue->counts.interruptions++;
    note_stop(queue);
    queues_unlock(queue->node);
}

static void delist(covey_queue *queue, struct membership *membership)
{
    struct queues *queues = &queue->node->queues;
    bool is_oldest = queue->members.next == &membership->in_queue;
    list_remove(&membership->in_queue);
    atomic_fetch_sub(&queues->pending, 1);
    queues->wakes_callers |=
        atomic_fetch_sub(&queue->pending, 1) - 1 == queue->node->seat.window / 2;
    if (!is_oldest)
        return;
    uint64_t oldest = list_is_empty(&queue->members) ? NO_ORDER : order_at(queue->members.next);
    atomic_store(&queue->oldest, oldest);
    /* Loans end, and deadlines move on, with the oldest task. */
    queues->is_stale |= queues->schedule != COVEY_SCHEDULER_APPLICATION;
    if (oldest > queue->wake_at) {
        queue->wake_at = NO_ORDER;
        queues->wakes_callers = true;
    }
}

void queue_note_end(struct job *job)
{
    struct membership *membership = job->membership;
    covey_queue *queue = membership->listed_in;
    queues_lock(job->node);
    if (membership->in_flight_from)
        note_stop(queue);
    stop_being_ready(queue, membership);
    delist(queue, membership);
    queues_unlock(job->node);
}
