/* A policy as a shared object: the task that became ready last runs first. */
#include <covey/policy.h>
#include <pthread.h>
#include <stdlib.h>

struct stack {
    pthread_mutex_t lock;
    covey_job *top;
};

static covey_status create(covey_scheduler *scheduler, void **state)
{
    (void)scheduler;
    struct stack *stack = malloc(sizeof *stack);
    if (!stack)
        return COVEY_ERROR_MEMORY;
    *stack = (struct stack){.lock = PTHREAD_MUTEX_INITIALIZER};
    *state = stack;
    return COVEY_OK;
}

static int push(void *state, covey_job *job, int worker)
{
    (void)worker;
    struct stack *stack = state;
    pthread_mutex_lock(&stack->lock);
    job->links[0] = stack->top;
    stack->top = job;
    pthread_mutex_unlock(&stack->lock);
    return COVEY_NO_WORKER; /* Wakes any worker that can run it. */
}

static covey_job *pop(void *state, int worker)
{
    struct stack *stack = state;
    pthread_mutex_lock(&stack->lock);
    covey_job **place = &stack->top;
    while (*place && worker != COVEY_NO_WORKER && !covey_job_can_run(*place, worker))
        place = &(*place)->links[0];
    covey_job *job = *place;
    if (job)
        *place = job->links[0];
    pthread_mutex_unlock(&stack->lock);
    return job;
}

static covey_job *surrender(void *state)
{
    return pop(state, COVEY_NO_WORKER);
}

static const covey_policy newest = {.size = sizeof newest,
                                    .name = "newest",
                                    .open = create,
                                    .close = free,
                                    .push = push,
                                    .pop = pop,
                                    .surrender = surrender};
COVEY_EXPORT_POLICY(newest);
