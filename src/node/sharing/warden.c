/* The warden sleeps while no queue is suspended, and otherwise looks every few milliseconds. */
#include "node/sharing/warden.h"
#include "base/clock.h"
#include "node/gpu.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static const double LONGEST_ROUND = 5e-3; /* Seconds. */

struct warden {
    struct node *node;
    double now;
    double slice_end;
    uint64_t retired;
    struct pulse {
        uint64_t beats;
        double seen_at;
    } pulses[MAX_DEVICES];
};

static double seconds_of(int64_t nanoseconds)
{
    return 1e-9 * (double)nanoseconds;
}

/* CUDA makes some calls wait for all launched work, and others wait for those. */
static bool is_a_gpu_stuck(struct warden *warden)
{
    const struct node *node = warden->node;
    bool is_stuck = false;
    for (int i = 0; i < node->gpu_count; i++) {
        struct pulse *pulse = &warden->pulses[i];
        uint64_t beats = gpu_beats(node_gpu(node, COVEY_GPU(i)));
        if (beats != pulse->beats || beats % 2 == 0)
            *pulse = (struct pulse){beats, warden->now};
        is_stuck |= warden->now - pulse->seen_at > seconds_of(node->config.settings->queues.stuck);
    }
    return is_stuck;
}

/* A thread of the program can be stuck behind a gate with no sign of it, hence the limit. */
static void watch_gates(struct warden *warden)
{
    struct node *node = warden->node;
    bool is_stuck = is_a_gpu_stuck(warden) || atomic_load(&node->queues.blocked_calls) > 0;
    double hold = seconds_of(node->config.settings->queues.hold);
    EACH_QUEUE (queue, &node->queues)
        if (queue->in_flight > 0 && (is_stuck || warden->now - queue->suspended_at > hold))
            queue_open_gate(queue);
}

static bool is_in_the_way(const covey_queue *queue, const struct vigil *vigil)
{
    return queue->is_paused && queue_owes(queue, vigil->needs[queue->slot]);
}

static bool waits_for_a_resume(struct queues *queues, pid_t thread)
{
    LIST_EACH (link, &queues->vigils) {
        const struct vigil *vigil = CONTAINER(link, struct vigil, link);
        EACH_QUEUE (queue, queues)
            if (vigil->thread == thread && is_in_the_way(queue, vigil))
                return true;
    }
    return false;
}

/* The thread that suspended a queue is trusted to resume it, for as long as it is able to. */
static bool has_guardian(struct queues *queues, const covey_queue *queue)
{
    return queue->suspender && !waits_for_a_resume(queues, queue->suspender) &&
           tgkill(getpid(), queue->suspender, 0) == 0;
}

static covey_queue *find_obstacle(struct queues *queues, const struct vigil *vigil)
{
    EACH_QUEUE (queue, queues)
        if (is_in_the_way(queue, vigil) && !has_guardian(queues, queue))
            return queue;
    return NULL;
}

/* A task that runs may yet resume a queue. */
static bool is_anything_running(struct warden *warden)
{
    const struct node *node = warden->node;
    uint64_t earlier = warden->retired;
    warden->retired = atomic_load(&node->retired);
    bool is_running = warden->retired != earlier;
    for (int i = 0; i < node->cpu_count; i++)
        is_running |= atomic_load(&node->workers[i]->busy_until) != 0;
    for (int i = 0; i < node->gpu_count; i++)
        is_running |= gpu_is_busy(node_gpu(node, COVEY_GPU(i)));
    return is_running;
}

static void watch_vigils(struct warden *warden)
{
    struct queues *queues = &warden->node->queues;
    double patience = seconds_of(warden->node->config.settings->node.patience);
    bool is_running = is_anything_running(warden);
    LIST_EACH (link, &queues->vigils) {
        struct vigil *vigil = CONTAINER(link, struct vigil, link);
        /* Work that is renewed for ever must not keep a wait for one queue going. */
        bool has_hope =
            is_running && (vigil->wait.kind == WAIT_FOR_ALL || warden->retired < vigil->submitted);
        covey_queue *obstacle = has_hope ? NULL : find_obstacle(queues, vigil);
        if (!obstacle || vigil->stalled_at == 0)
            vigil->stalled_at = obstacle ? warden->now : 0;
        if (obstacle && warden->now - vigil->stalled_at >= patience) {
            atomic_store(&vigil->obstacle, obstacle);
            queues->wakes_callers = true;
        }
    }
}

/* Returns how long to sleep. */
static double make_round(struct warden *warden)
{
    struct node *node = warden->node;
    struct queues *queues = &node->queues;
    queues_lock(node);
    warden->now = clock_now();
    bool takes_turns = queues->schedule == COVEY_SCHEDULER_SHARES;
    if (takes_turns && warden->now >= warden->slice_end) {
        arbiter_end_slice(queues);
        warden->slice_end = warden->now + seconds_of(node->config.settings->queues.slice);
    }
    watch_gates(warden);
    watch_vigils(warden);
    bool stays_awake = atomic_load(&queues->suspended) != 0;
    queues->is_warden_awake = stays_awake;
    queues_unlock(node);
    if (!stays_awake)
        return FOREVER;
    return takes_turns ? fmin(warden->slice_end - warden->now, LONGEST_ROUND) : LONGEST_ROUND;
}

static void *warden_main(void *argument)
{
    struct warden warden = {.node = argument};
    struct bell *bell = &warden.node->queues.warden_bell;
    for (unsigned rings = bell_rings(bell); !atomic_load(&warden.node->is_closing);
         rings = bell_rings(bell))
        bell_wait(bell, rings, make_round(&warden));
    return NULL;
}

covey_status warden_start(struct node *node)
{
    return thread_start(&node->queues.warden, node, NO_CORE, "covey-warden", warden_main, node);
}

void warden_stop(struct node *node)
{
    bell_ring(&node->queues.warden_bell);
    thread_join(&node->queues.warden);
}

bool queues_may_go_on(struct node *node, char *name, size_t size)
{
    bool may_go_on = false;
    queues_lock(node);
    EACH_QUEUE (queue, &node->queues) {
        if (queue->ready == 0)
            continue;
        bool is_gated = queue->gate && !atomic_load(queue->gate) && queue->in_flight > 0;
        may_go_on |= is_gated || (!queue->is_paused && queue_is_suspended(queue)) ||
                     (queue->is_paused && queue->suspender != gettid() &&
                      has_guardian(&node->queues, queue));
        if (queue->is_paused)
            snprintf(name, size, "%s", queue->name);
    }
    queues_unlock(node);
    return may_go_on;
}

static bool has_ended(void *context)
{
    const struct vigil *vigil = context;
    return vigil->wait.is_over(vigil->wait.context) || atomic_load(&vigil->obstacle);
}

covey_queue *vigil_keep(struct node *node, struct vigil *vigil)
{
    vigil->thread = gettid();
    vigil->submitted = counter_read(&node->submitted);
    queues_lock(node);
    list_append(&node->queues.vigils, &vigil->link);
    queues_unlock(node);
    struct wait wait = vigil->wait;
    wait.is_over = has_ended;
    wait.context = vigil;
    wait.stands_by = wait.kind != WAIT_FOR_ALL;
    seat_wait(node, &wait);
    covey_queue *obstacle = atomic_load(&vigil->obstacle);
    obstacle = obstacle && !vigil->wait.is_over(vigil->wait.context) ? obstacle : NULL;
    vigil->wait.has_given_up = wait.has_given_up || obstacle;
    queues_lock(node);
    list_remove(&vigil->link);
    if (obstacle)
        set_error("queue \"%.64s\" is suspended on rank %d, and no other thread has resumed it",
                  obstacle->name ? obstacle->name : "", node->config.rank);
    queues_unlock(node);
    return obstacle;
}
