/* A rank without threads, for one policy at a time: a test says what each job costs where, and
 * when each worker pops. */
#ifndef TESTS_POLICIES_MODEL_RANK_H
#define TESTS_POLICIES_MODEL_RANK_H

#include "base/check.h"
#include "policies/policies.h"

enum { MOST_WORKERS = 20, MOST_MODEL_GPUS = 3, NOTHING = -1 };

#define CANNOT (-2.0) /* In place of seconds. */
#define UNKNOWN (-1.0)

/* Arrays have an entry for each memory. */
struct model_job {
    covey_job view;
    const char *kernel;
    double seconds[1 + MOST_MODEL_GPUS];
    double copies[1 + MOST_MODEL_GPUS];
    int last_writer; /* As WRITTEN_BY gives it. */
};

#define WRITTEN_BY(worker) .last_writer = ((worker) + 1)
#define PRIORITY(value) .view.priority = (value)

/* Set by a wake-up, and cleared by a pop that finds nothing. */
extern bool is_awake[MOST_WORKERS];

/* After closing any other. `settings` are separated by spaces. CPU workers are numbered first. */
covey_status try_open_rank(const covey_policy *policy, int cpus, int gpus, const char *settings);
void open_rank(const covey_policy *policy, int cpus, int gpus, const char *settings);
int close_rank(void **state);

#define CASE(function) cmocka_unit_test_teardown(function, close_rank)

/* The arguments are a model_job's fields. Jobs are numbered from 0, in the order of these calls. */
#define PUSH(...) push_new((struct model_job){__VA_ARGS__}, COVEY_NO_WORKER)
int push_new(struct model_job job, int worker);
struct model_job *job_numbered(int number);

/* A job's number, or NOTHING. `run` also ends the job. */
int pop(int worker);
int run(int worker);
void end(int number, int worker);
int surrender(void);
void put_back(int number);

/* How many jobs the worker runs before it finds none. */
int run_all(int worker);

/* The worker runs exactly these jobs, in this order, and then finds none. */
#define assert_runs(worker, ...)                                                                   \
    for (const int *next = (const int[]){__VA_ARGS__, NOTHING, NOTHING - 1}; *next >= NOTHING;)    \
    assert_int_equal(run(worker), *next++)

#endif
