/* A sleeper sets its flag and then looks for work; a waker publishes work and then reads the flag.
 * With a full fence between the two steps on each side, one of them sees the other. */
#include "node/worker.h"
#include "base/clock.h"
#include "node/node.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* In seconds. Waking a thread takes about as long as the first. */
static const double BRIEF_SPIN = 5e-5;
static const double PENDING_SPIN = 1e-3;
static const double POLLING_SPIN = 2e-2;
static const double SHARED_CORE_SPIN = 1e-4;
static const double LONGEST_NAP = 5e-4;
/* A nap adds at most this share to the wait that it ends. */
static const double NAP_SHARE = 1.0 / 32;

_Thread_local struct worker *this_worker;

struct worker *worker_create(size_t size, struct node *node, int index, int core)
{
    struct worker *worker = aligned_alloc(CACHE_LINE, pool_footprint(size));
    if (!worker)
        return NULL;
    memset(worker, 0, size);
    worker->view.cpu =
        core == NO_CORE ? -1 : hwloc_bitmap_first(node->config.placement->cores[core]);
    worker->view.cuda_device = -1;
    worker->node = node;
    worker->index = index;
    worker->core = core;
    return worker;
}

void worker_destroy(struct worker *worker)
{
    free(worker->scratch.data);
    free(worker);
}

/* Whether the flag was still set. */
static bool clear_flag(struct worker *worker)
{
    if (!atomic_load(&worker->is_asleep) || !atomic_exchange(&worker->is_asleep, false))
        return false;
    atomic_fetch_sub(&worker->node->sleepers, 1);
    return true;
}

static void doze(struct worker *worker, double seconds)
{
    if (!worker->is_drowsy) {
        worker->is_drowsy = true;
        worker->rings_seen = bell_rings(&worker->bell);
        atomic_fetch_add(&worker->node->sleepers, 1);
        atomic_store(&worker->is_asleep, true);
        atomic_thread_fence(memory_order_seq_cst);
        worker->roll = atomic_load(&worker->node->roll);
        return;
    }
    if (worker->has_worked)
        atomic_fetch_add(&worker->spells, 1);
    worker->has_worked = false;
    atomic_store(&worker->answered, worker->roll);
    bell_wait(&worker->bell, worker->rings_seen, seconds);
    worker->is_drowsy = false;
    if (!clear_flag(worker))
        worker->idle_since = 0;
}

/* While jobs are pending, more work or the end of a wait may be moments away. */
static double patience(const struct node *node, bool must_poll)
{
    if (!node->may_spin)
        return must_poll ? SHARED_CORE_SPIN : 0;
    return must_poll ? POLLING_SPIN : node_pending(node) > 0 ? PENDING_SPIN : 0;
}

void worker_rest(struct worker *worker, bool must_poll, double longest)
{
    double now = clock_now();
    if (worker->idle_since == 0)
        worker->idle_since = now;
    double idle = now - worker->idle_since;
    bool may_spin = worker->node->may_spin;
    if (may_spin && idle < BRIEF_SPIN)
        relax();
    else if (idle < patience(worker->node, must_poll))
        sched_yield();
    else
        doze(worker, must_poll ? fmin(NAP_SHARE * idle, LONGEST_NAP) : longest);
}

void worker_rise(struct worker *worker)
{
    worker->idle_since = 0;
    worker->has_worked = true;
    if (!worker->is_drowsy)
        return;
    worker->is_drowsy = false;
    /* A wake-up that was spent on this worker may have been for other work than it found. */
    if (!clear_flag(worker))
        worker_pass_on(worker);
}

static bool rouse(struct worker *worker)
{
    bool was_asleep = clear_flag(worker);
    if (was_asleep)
        bell_ring(&worker->bell);
    return was_asleep;
}

bool worker_wake(struct worker *worker)
{
    atomic_thread_fence(memory_order_seq_cst);
    return rouse(worker);
}

void worker_wake_near(struct worker *worker)
{
    struct node *node = worker->node;
    if (worker_wake(worker) || worker->view.kind == COVEY_KIND_GPU)
        return;
    for (int i = 0; i < node->cpu_count && atomic_load(&node->sleepers) > 0; i++)
        if (rouse(node->workers[i]))
            return;
    seat_offer_work(node);
}

void worker_pass_on(struct worker *worker)
{
    struct node *node = worker->node;
    worker_wake_near(worker);
    /* A task of a context is not for just any worker. */
    if (worker->view.kind == COVEY_KIND_GPU || atomic_load(&node->contexts.queued) == 0)
        return;
    for (int i = 0; i < node->cpu_count; i++)
        rouse(node->workers[i]);
    seat_offer_work(node);
}
