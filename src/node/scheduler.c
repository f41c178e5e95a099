/* The way of a ready task to a worker: through its queue, if it has one, and its policy. */
#include "node/scheduler.h"
#include "node/sharing/membership.h"
#include "node/task.h"
#include "node/tracing.h"

#include <stdlib.h>

covey_status scheduler_open(covey_scheduler *scheduler, struct node *node,
                            const covey_policy *policy)
{
    scheduler->node = node;
    scheduler->policy = policy;
    covey_status status = policy->open(scheduler, &scheduler->state);
    if (status)
        return FAIL(status, "policy \"%.64s\" cannot start on rank %d: %s", policy->name,
                    node->config.rank,
                    scheduler->has_refused ? covey_error() : covey_status_text(status));
    scheduler->is_open = true;
    return COVEY_OK;
}

void scheduler_close(covey_scheduler *scheduler)
{
    if (scheduler->is_open)
        scheduler->policy->close(scheduler->state);
    free(scheduler->roster.places);
}

int roster_find(const struct roster *roster, const struct worker *worker)
{
    for (int i = 0; i < roster->count; i++)
        if (roster->places[i].worker == worker)
            return i;
    return COVEY_NO_WORKER;
}

static void hand_to_rank(struct job *job)
{
    /* Once pushed, the job may be run and freed at any moment. */
    struct node *node = job->node;
    struct worker *self = this_worker && this_worker->node == node ? this_worker : NULL;
    uint32_t memories = job->memories;
    int chosen = node->scheduler.policy->push(node->scheduler.state, &job->view,
                                              self ? self->index : COVEY_NO_WORKER);
    if (chosen < 0 || chosen >= node->cpu_count + node->gpu_count) {
        for (covey_memory memory = 0; memory <= node->gpu_count; memory++)
            if (memories & memory_bit(memory))
                worker_wake_near(memory ? node_gpu_worker(node, memory) : node->workers[0]);
    } else if (self && self->will_pop && node->workers[chosen]->view.memory == self->view.memory) {
        self->will_pop = false;
    } else {
        worker_wake_near(node->workers[chosen]);
    }
}

static void wake_group(const covey_scheduler *scheduler, const struct place *chosen)
{
    if (worker_wake(chosen->worker))
        return;
    const struct roster *roster = &scheduler->roster;
    for (const struct place *place = roster->places; place != roster->places + roster->count;
         place++) {
        if (place->view.group != chosen->view.group)
            continue;
        if (worker_wake(place->worker))
            return;
        if (place->worker->index == 0)
            seat_offer_work(scheduler->node);
    }
}

static void hand_to_context(covey_scheduler *scheduler, struct job *job)
{
    const struct place *places = scheduler->roster.places;
    uint32_t memories = job->memories;
    int chosen = scheduler->policy->push(scheduler->state, &job->view,
                                         roster_find(&scheduler->roster, this_worker));
    if (chosen >= 0 && chosen < scheduler->roster.count) {
        wake_group(scheduler, &places[chosen]);
        return;
    }
    for (int i = 0; i < scheduler->roster.count; i++)
        if ((i == 0 || places[i].view.group != places[i - 1].view.group) &&
            (memories & memory_bit(places[i].view.memory)))
            wake_group(scheduler, &places[i]);
}

void scheduler_hand_over(covey_scheduler *scheduler, struct job *job)
{
    bool is_ranks = scheduler == &job->node->scheduler;
    if (job->membership)
        job->membership->scheduler = is_ranks ? NULL : scheduler;
    if (is_ranks)
        hand_to_rank(job);
    else
        hand_to_context(scheduler, job);
}

void covey_scheduler_push(covey_scheduler *scheduler, covey_job *job)
{
    scheduler_hand_over(scheduler, (struct job *)job);
}

void covey_scheduler_wake(covey_scheduler *scheduler, int worker)
{
    if (!covey_scheduler_worker(scheduler, worker))
        return;
    if (scheduler == &scheduler->node->scheduler)
        worker_wake_near(scheduler->node->workers[worker]);
    else
        wake_group(scheduler, &scheduler->roster.places[worker]);
}

void scheduler_dispatch(struct job *job)
{
    if (!job->membership->context || !context_push(job))
        scheduler_hand_over(&job->node->scheduler, job);
}

void scheduler_push(struct job *job)
{
    if (job->span)
        tracing_note_ready(job);
    if (node_is_balanced(job->node))
        load_add(job);
    if (!job->membership)
        hand_to_rank(job);
    else if (job->membership->queue)
        queue_offer(job);
    else
        scheduler_dispatch(job);
}

void scheduler_push_again(struct job *job)
{
    scheduler_note_end(job);
    job->step = scheduler_push;
    scheduler_push(job);
}

static struct job *surrender_from_policy(struct node *node)
{
    const covey_scheduler *scheduler = &node->scheduler;
    struct job *job = contexts_surrender(node);
    if (job || !scheduler->policy->surrender)
        return job;
    return (struct job *)scheduler->policy->surrender(scheduler->state);
}

struct job *scheduler_surrender(struct node *node)
{
    struct job *job = queues_surrender(node);
    while (!job && (job = surrender_from_policy(node)) && job_queue(job) && !queue_let_go(job))
        job = NULL;
    if (job)
        load_remove(job);
    return job;
}

/* The worker that this thread may be has nothing to do with the task. */
void scheduler_put_back(struct job *job)
{
    struct worker *self = this_worker;
    this_worker = NULL;
    scheduler_push(job);
    this_worker = self;
}

void scheduler_recount(struct node *node)
{
    struct chain *oldest = NULL;
    for (struct job *job; (job = scheduler_surrender(node)); oldest = &job->link)
        job->link.next = oldest;
    while (oldest) {
        struct job *job = job_of_link(oldest);
        oldest = oldest->next;
        scheduler_put_back(job);
    }
}

void scheduler_check_pop(const covey_scheduler *scheduler, struct job *job,
                         const struct worker *worker)
{
    if (!(job->memories & memory_bit(worker->view.memory)))
        task_fail(job, FAIL(COVEY_ERROR_STATE,
                            "policy \"%.64s\" gave it to worker %d, which cannot run it",
                            scheduler->policy->name, worker->index));
}

static struct job *pop_from_rank(struct worker *worker)
{
    const covey_scheduler *scheduler = &worker->node->scheduler;
    struct job *job = (struct job *)scheduler->policy->pop(scheduler->state, worker->index);
    if (job)
        scheduler_check_pop(scheduler, job, worker);
    return job;
}

/* Each context and then the rank's policy have a turn, so that none starves the others. A bay is in
 * one context only. */
static struct job *pop_in_turn(struct worker *worker, struct bay *bay)
{
    if (bay)
        return contexts_pop(worker, bay, &(int){0});
    struct job *job = contexts_pop(worker, NULL, &worker->turn);
    if (job)
        return job;
    worker->turn = 0;
    job = pop_from_rank(worker);
    return job ? job : contexts_pop(worker, NULL, &worker->turn);
}

struct job *scheduler_pop(struct worker *worker, struct bay *bay)
{
    bool has_choice = bay || atomic_load(&worker->node->contexts.queued) > 0;
    struct job *job = has_choice ? pop_in_turn(worker, bay) : pop_from_rank(worker);
    if (!job)
        return NULL;
    job->worker = worker->index;
    if (job->membership) {
        job->membership->is_popped = true;
        job->membership->bay = bay;
    }
    if (job->charge.seconds != 0)
        load_start(job, worker->view.kind);
    return job;
}

void scheduler_note_end(struct job *job)
{
    const covey_scheduler *scheduler = &job->node->scheduler;
    struct membership *membership = job->membership;
    bool is_due = !membership || membership->is_popped;
    if (membership)
        membership->is_popped = false;
    if (is_due && membership && membership->scheduler)
        context_note_end(job);
    else if (is_due && scheduler->policy->done)
        scheduler->policy->done(scheduler->state, &job->view, job->worker);
    if (job->charge.seconds != 0)
        load_remove(job);
}
