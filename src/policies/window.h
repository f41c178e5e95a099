/* The top stage: ready jobs that belong to no memory yet. They are filed by where they may go, so
 * that one which must wait for a GPU does not hold up those for a CPU, or the reverse. */
#ifndef COVEY_POLICIES_WINDOW_H
#define COVEY_POLICIES_WINDOW_H

#include "policies/queue.h"
#include "policies/recipe.h"

enum { MOST_MEMORIES = 32 };

/* A bit for each memory. */
typedef uint32_t memory_set;

#define MEMORY_BIT(memory) ((memory_set)1 << (memory))

struct window {
    int memory_count;
    /* One for each memory alone, then one for any GPU and one for anywhere. */
    struct queue files[MOST_MEMORIES + 2];
};

void window_init(struct window *window, int memory_count, enum order order);
void window_destroy(struct window *window);

/* Returns the only memory that may take the job, or -1 if several may. */
covey_memory window_push(struct window *window, covey_job *job, memory_set memories);

/* The most urgent job that `worker`, of `memory`, may take; or NULL. */
covey_job *window_pop(struct window *window, covey_memory memory, int worker);

/* Offers jobs, the most urgent first, until `accept` has refused the first of each file. One
 * thread at a time. */
void window_drain(struct window *window, bool (*accept)(void *context, covey_job *job),
                  void *context);

/* A job that would come out late, or NULL. */
covey_job *window_surrender(struct window *window);

#endif
