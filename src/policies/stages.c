/* Moves jobs down through the stages.
 *
 * With a mapper, a job stays in the window only for a full lane, whose workers will pop again. A
 * pusher raises `held` and then looks for room; a popper makes room and then reads `held`. So one
 * of them sees the other, and no job is forgotten. */
#include "policies/stages.h"
#include "policies/mapper.h"

#include <stdlib.h>

covey_status stages_open(covey_scheduler *scheduler, void **state)
{
    struct recipe recipe = *(const struct recipe *)covey_scheduler_user(scheduler);
    covey_status status = recipe_tune(&recipe, scheduler);
    if (status)
        return status;
    int workers = covey_scheduler_worker_count(scheduler);
    int count = covey_scheduler_worker(scheduler, workers - 1)->group + 1;
    struct stages *stages =
        aligned_alloc(QUEUE_ALIGNMENT, sizeof *stages + (size_t)count * sizeof(struct lane));
    if (!stages)
        return COVEY_ERROR_MEMORY;
    *stages = (struct stages){.scheduler = scheduler,
                              .recipe = recipe,
                              .lane_count = count,
                              .lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP};
    group_set cpus = 0;
    for (int group = 0; group < count; group++) {
        lane_init(&stages->lanes[group], scheduler, group, &stages->recipe);
        cpus |= stages->lanes[group].is_cpu ? GROUP_BIT(group) : 0;
    }
    window_init(&stages->window, count, cpus, stages->recipe.window);
    *state = stages;
    return COVEY_OK;
}

void stages_close(void *state)
{
    struct stages *stages = state;
    for (int i = 0; i < stages->lane_count; i++)
        lane_destroy(&stages->lanes[i]);
    window_destroy(&stages->window);
    pthread_mutex_destroy(&stages->lock);
    free(stages);
}

static struct lane *lane_of(struct stages *stages, int worker)
{
    return &stages->lanes[covey_scheduler_worker(stages->scheduler, worker)->group];
}

static group_set allowed_for(const struct stages *stages, const covey_job *job)
{
    group_set able = 0;
    for (int group = 0; group < stages->lane_count; group++)
        if (covey_job_can_run(job, stages->lanes[group].first_worker))
            able |= GROUP_BIT(group);
    const struct mapper *mapper = stages->recipe.mapper;
    return mapper && mapper->narrow ? mapper->narrow(stages, job, able) : able;
}

static struct choice map(struct stages *stages, const covey_job *job)
{
    return stages->recipe.mapper->choose(stages, job, allowed_for(stages, job));
}

static int place(struct choice choice, covey_job *job)
{
    lane_push(choice.lane, job, choice.charge);
    return choice.lane->first_worker;
}

static bool try_to_place(void *state, covey_job *job)
{
    struct stages *stages = state;
    struct choice choice = map(stages, job);
    if (!lane_has_room(choice.lane))
        return false;
    atomic_fetch_sub(&stages->held, 1);
    covey_scheduler_wake(stages->scheduler, place(choice, job));
    return true;
}

static void refill(struct stages *stages)
{
    if (atomic_load(&stages->held) == 0)
        return;
    pthread_mutex_lock(&stages->lock);
    window_drain(&stages->window, try_to_place, stages);
    pthread_mutex_unlock(&stages->lock);
}

/* A job may not overtake those in the window without being compared with them. */
static int place_or_hold(struct stages *stages, covey_job *job)
{
    pthread_mutex_lock(&stages->lock);
    group_set allowed = allowed_for(stages, job);
    struct choice choice = stages->recipe.mapper->choose(stages, job, allowed);
    if (atomic_load(&stages->held) == 0 && lane_has_room(choice.lane)) {
        place(choice, job);
    } else {
        atomic_fetch_add(&stages->held, 1);
        window_push(&stages->window, job, allowed);
        window_drain(&stages->window, try_to_place, stages);
    }
    pthread_mutex_unlock(&stages->lock);
    return choice.lane->first_worker;
}

int stages_push(void *state, covey_job *job, int worker)
{
    (void)worker;
    struct stages *stages = state;
    job->implementation = stages->recipe.implementation;
    if (!stages->recipe.mapper) {
        int only = window_push(&stages->window, job, allowed_for(stages, job));
        return only < 0 ? COVEY_NO_WORKER : stages->lanes[only].first_worker;
    }
    return recipe_is_bounded(&stages->recipe) ? place_or_hold(stages, job)
                                              : place(map(stages, job), job);
}

static void deal_again(struct stages *stages, struct lane *lane)
{
    for (covey_job *job = lane_empty(lane), *next; job; job = next) {
        next = job->links[0];
        covey_scheduler_push(stages->scheduler, job);
    }
}

covey_job *stages_pop(void *state, int worker)
{
    struct stages *stages = state;
    struct lane *lane = lane_of(stages, worker);
    const struct mapper *mapper = stages->recipe.mapper;
    if (!mapper)
        return window_pop(&stages->window, lane->group, worker);
    covey_job *job = lane_pop(lane);
    /* An idle lane may be the best one for a job that waits for another. */
    if (!job) {
        refill(stages);
        job = lane_pop(lane);
    }
    if (!job)
        return NULL;
    if (mapper->regrets && mapper->regrets(stages, lane, job))
        deal_again(stages, lane);
    refill(stages);
    return job;
}

void stages_done(void *state, covey_job *job, int worker)
{
    struct stages *stages = state;
    if (stages->recipe.mapper)
        lane_done(lane_of(stages, worker), job);
}

static covey_job *surrender_held(struct stages *stages)
{
    if (atomic_load(&stages->held) == 0)
        return NULL;
    pthread_mutex_lock(&stages->lock);
    covey_job *job = window_surrender(&stages->window);
    if (job)
        atomic_fetch_sub(&stages->held, 1);
    pthread_mutex_unlock(&stages->lock);
    return job;
}

static covey_job *surrender_queued(struct stages *stages)
{
    struct lane *lane = &stages->lanes[0];
    for (int i = 1; i < stages->lane_count; i++)
        if (lane_backlog(&stages->lanes[i]) > lane_backlog(lane))
            lane = &stages->lanes[i];
    covey_job *job = lane_surrender(lane);
    /* The lane may have lost the job whose pop would have refilled it. */
    refill(stages);
    return job;
}

covey_job *stages_surrender(void *state)
{
    struct stages *stages = state;
    if (!stages->recipe.mapper)
        return window_surrender(&stages->window);
    covey_job *job = surrender_held(stages);
    return job ? job : surrender_queued(stages);
}
