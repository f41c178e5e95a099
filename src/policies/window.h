/* The top stage: ready jobs that belong to no group yet. They are filed by where they may go, so
 * that one which must wait for a GPU does not hold up those for a CPU, or the reverse. */
#ifndef COVEY_POLICIES_WINDOW_H
#define COVEY_POLICIES_WINDOW_H

#include "policies/queue.h"
#include "policies/recipe.h"

enum { MOST_GROUPS = 32 };

/* A bit for each group of workers. */
typedef uint32_t group_set;

#define GROUP_BIT(group) ((group_set)1 << (group))

struct window {
    int group_count;
    group_set cpus; /* The groups of CPU workers. */
    /* One for each group alone, then one each for any CPU, any GPU and anywhere. */
    struct queue files[MOST_GROUPS + 3];
};

void window_init(struct window *window, int group_count, group_set cpus, enum order order);
void window_destroy(struct window *window);

/* Returns the only group that may take the job, or -1 if several may. */
int window_push(struct window *window, covey_job *job, group_set groups);

/* The most urgent job that `worker`, of `group`, may take; or NULL. */
covey_job *window_pop(struct window *window, int group, int worker);

/* Offers jobs, the most urgent first, until `accept` has refused the first of each file. One
 * thread at a time. */
void window_drain(struct window *window, bool (*accept)(void *context, covey_job *job),
                  void *context);

/* A job that would come out late, or NULL. */
covey_job *window_surrender(struct window *window);

#endif
