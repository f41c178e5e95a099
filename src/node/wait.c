/* A worker that merely looks idle may have a task that it has not seen yet. So a roll is called,
 * and each worker answers after a fruitless search that began later. Whatever makes a task ready
 * moves one of the counts, so if those stand still until all have answered, there is none. */
#include "node/wait.h"
#include "node/gpu.h"

static uint64_t activity_of(const struct node *node)
{
    uint64_t activity = counter_read(&node->submitted) + atomic_load(&node->retired);
    for (int i = 0; i < node->cpu_count + node->gpu_count; i++)
        activity += atomic_load(&node->workers[i]->spells);
    return activity;
}

static bool all_have_answered(const struct node *node, uint64_t roll)
{
    const struct seat *seat = &node->seat;
    /* The stand-in takes the seat before it forgets that there is work. */
    bool is_seat_unneeded = !atomic_load(&seat->has_work) && !atomic_load(&seat->is_taken);
    for (int i = is_seat_unneeded; i < node->cpu_count + node->gpu_count; i++)
        if (atomic_load(&node->workers[i]->answered) < roll)
            return false;
    for (int i = 0; i < node->gpu_count; i++)
        if (gpu_is_busy(node_gpu(node, COVEY_GPU(i))))
            return false;
    return true;
}

static void call_roll(struct node *node, struct wait *wait)
{
    wait->roll = atomic_fetch_add(&node->roll, 1) + 1;
    for (int i = 0; i < node->cpu_count + node->gpu_count; i++)
        worker_wake(node->workers[i]);
}

bool wait_finds_rest(struct node *node, struct wait *wait, uint64_t messages, double now)
{
    bool have_answered = wait->roll && all_have_answered(node, wait->roll);
    uint64_t activity = activity_of(node) + messages;
    if (wait->still_since == 0 || activity != wait->activity) {
        wait->activity = activity;
        wait->still_since = now;
        wait->roll = 0;
        wait->has_reported = false;
        return false;
    }
    if (!wait->roll &&
        now - wait->still_since >= 1e-9 * (double)node->config.settings->node.patience)
        call_roll(node, wait);
    return have_answered;
}
