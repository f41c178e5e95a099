/* The window: a thread that has submitted too far ahead waits, and runs tasks, until half of it is
 * free. */
#include "node/job.h"

enum { WINDOW_GROWTH = 4 };

/* However large they are, so that each worker can have one in use and the next ready. */
enum { LEFTOVERS_PER_WORKER = 2 };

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

static bool has_few_leftovers(const struct node *node, size_t most_bytes)
{
    return atomic_load(&node->seat.leftover_bytes) <= most_bytes ||
           atomic_load(&node->seat.leftovers) <=
               LEFTOVERS_PER_WORKER * (size_t)(node->cpu_count + node->gpu_count);
}

static bool has_room_for_data(void *context)
{
    struct node *node = context;
    return has_few_leftovers(node, node->seat.window_memory / 2) || atomic_load(&node->holds) > 0;
}

void seat_make_room_for_data(struct node *node, bool is_opener, const char *call)
{
    if (this_worker || has_few_leftovers(node, node->seat.window_memory))
        return;
    atomic_fetch_add(&node->seat.creators, 1);
    seat_wait(node, &(struct wait){.kind = WAIT_FOR_ROOM,
                                   .call = call,
                                   .is_opener = is_opener,
                                   .is_over = has_room_for_data,
                                   .context = node});
    atomic_fetch_sub(&node->seat.creators, 1);
}

void seat_add_leftover(struct node *node, size_t bytes)
{
    atomic_fetch_add(&node->seat.leftovers, 1);
    atomic_fetch_add(&node->seat.leftover_bytes, bytes);
}

void seat_remove_leftover(struct node *node, size_t bytes)
{
    atomic_fetch_sub(&node->seat.leftovers, 1);
    atomic_fetch_sub(&node->seat.leftover_bytes, bytes);
    if (atomic_load(&node->seat.creators) > 0 && has_room_for_data(node))
        seat_wake_callers(node);
}

void seat_widen(struct node *node)
{
    struct seat *seat = &node->seat;
    if (atomic_load(&seat->creators) > 0 && !has_room_for_data(node))
        seat->window_memory = WINDOW_GROWTH * seat->leftover_bytes;
    else
        seat->window = WINDOW_GROWTH * seat->window;
}
