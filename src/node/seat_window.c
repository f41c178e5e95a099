/* The window: a thread that has submitted too far ahead waits, and runs tasks, until half of it is
 * free. */
#include "node/job.h"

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
